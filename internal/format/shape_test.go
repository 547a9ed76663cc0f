package format_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weft/weft/internal/format"
)

func checkAll(t *testing.T, file string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { e.check(t, file) })
	}
}

func inUTF16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

const abc = "a,b,c\n1,2,3\n4,5,6\n"

func TestSeparatorsAndQuotes(t *testing.T) {
	checkAll(t, "in.csv", []example{
		{name: "semicolons", in: "a;b\nx;1,5\n", want: "a,b\nx,\"1,5\"\n"},
		{name: "pipes", in: "a|b|c\n1|2|3\n4|5|6", want: abc},
		{name: "mixed line ends", in: "a,b,c\r1,2,3\r\n4,5,6\n", want: abc},
		{name: "sep line", in: "sep=~\r\na~b~c\n1~2~3\n4~5~6\n", want: abc},
		{name: "delimiter", in: "a b c\n1 2 3\n4 5 6\n", settings: format.Settings{Delimiter: " "}, want: abc},
		{name: "space after separators", in: "a, b\nx, \"y, z\"\nw, \nv,\" u\"\n", want: "a,b\nx,\"y, z\"\nw,\nv,\" u\"\n"},
		{name: "spaces in some cells stay", in: "a,b\nx, y\n", want: "a,b\nx,\" y\"\n"},
		{name: "inch mark", in: "a,b\n5\" disk,1\n", want: "a,b\n\"5\"\" disk\",1\n"},
		{name: "quoted word", in: "a\tb\n\"Best\" offer\t1\n", want: "a,b\n\"\"\"Best\"\" offer\",1\n"},
		{name: "space after a closing quote", in: "a,b\n\"x,y\" ,1\n", want: "a,b\n\"x,y\",1\n"},
		{name: "commas in quoted lines", in: "a;b\n1;\"p,q\nr,s\nt,u\nv,w\"\n", want: "a,b\n1,\"p,q\nr,s\nt,u\nv,w\"\n"},
		{name: "pipes in every name", in: "a,b\nx|y|z,1\nu|v|w,2\n", want: "a,b\nx|y|z,1\nu|v|w,2\n"},
		{name: "decimal commas tie", in: "Cost, net;b\n1,5;x\n", want: "\"Cost, net\",b\n\"1,5\",x\n"},
		{name: "commas in titles and numbers", in: "Jan 1, 26\nJan 2, 26\na;b\nx;1,5\ny;2,5\n", want: "a,b\nx,\"1,5\"\ny,\"2,5\"\n"},
		{name: "true tie", in: "a,b;c\nd,e;f\n", err: "set delimiter"},
		{name: "one column", in: "Name\nSmith, Jo\n\"\"\n\nLee\n", want: "Name\n\"Smith, Jo\"\n\nLee\n"},
		{name: "one column of decimal commas", in: "Cost\n1,5\n2,5\n", err: "in.csv:2: the first line that is no title"},
		{name: "header alone", in: "a,b\n", want: "a,b\n"},
		{name: "open quote", in: "a,b\n1,2\n\"x,3\n4,5\n", err: "in.csv:3: a quote in this row is never closed"},
		{name: "quote swallows a row", in: "a,b\n0,0\n\"x,3\n\"y\",5\n6,7\n", err: "in.csv:3: the quote that starts"},
		{name: "lines in cells count", in: "a,b\n\"x\ny\",1\n1,2,3\n4,5\n", err: "in.csv:4: the row has 3 cells"},
		{name: "rows that add up to a rectangle", in: "a,b,c\n1,2,3\n1,2\n1,2,3,4\n1,2,3\n", err: "in.csv:3:"},
		{name: "empty", in: "", err: "in.csv:1: the file is empty"},
		{name: "only blank lines", in: "\n \n", err: "in.csv:1: the file is empty"},
	})
}

func TestEncodings(t *testing.T) {
	const text = "Größe,名前\nplain text that goes on,😀 and more of it\n"
	little := inUTF16(unicode.LittleEndian, text)
	long := "a,b\n" + strings.Repeat("some plain words,é😀\n", 600)
	checkAll(t, "in.csv", []example{
		{name: "UTF-8 mark", in: "\ufeff\"a\",b\n1,2\n", want: "a,b\n1,2\n"},
		{name: "UTF-16LE", in: little, want: text},
		{name: "UTF-16BE", in: inUTF16(unicode.BigEndian, text), want: text},
		{name: "long UTF-16", in: inUTF16(unicode.LittleEndian, long), want: long},
		{name: "UTF-16 cut off", in: little[:len(little)-3], err: "in.csv:2: some bytes are not valid"},
		{name: "UTF-16 with half a pair", in: little + "x\x00\x3d\xd8\n\x00", err: "in.csv:3: some bytes are not valid"},
		{name: "UTF-16 with U+FFFD", in: inUTF16(unicode.LittleEndian, "a,b\nK\ufffdln,😀\n"), want: "a,b\nK\ufffdln,😀\n"},
		{name: "UTF-16 without a mark", in: little[2:], err: `encoding = "utf-16le"`},
		{name: "named UTF-16", in: little[2:], settings: format.Settings{Encoding: "utf-16le"}, want: text},
		{name: "Latin-1", in: "a,b\n\xf6,\x80\n", settings: format.Settings{Encoding: "latin-1"}, want: "a,b\nö,€\n"},
		{name: "wrong encoding", in: "a,b\n1,2\nx,\x81\n", settings: format.Settings{Encoding: "sjis"}, err: "in.csv:3:"},
		{name: "bad byte", in: "a,b\n\"x\ny\xf6\",2\n3,4\n", err: "in.csv:3: byte 0xF6"},
		{name: "a workbook", in: "PK\x03\x04rest", err: `format = "xlsx"`},
	})
}

func TestNames(t *testing.T) {
	checkAll(t, "in.csv", []example{
		{name: "repeated", in: "a, a ,a\n1,2,3\n", want: "a,a_2,a_3\n1,2,3\n"},
		{name: "made-up name is taken", in: "a,a,a_2,,column_4\n1,2,3,4,5\n", want: "a,a_3,a_2,column_4_2,column_4\n1,2,3,4,5\n"},
		{name: "empty last columns", in: "a,b,,\n1,2,,\n", want: "a,b\n1,2\n", skipped: "2 unnamed, empty last columns"},
		{
			name: "last column filled late", in: "a,b,\n" + strings.Repeat("1,2,\n", 3000) + "1,2,x\n" + strings.Repeat("1,2,\n", 3000),
			want: "a,b,column_3\n" + strings.Repeat("1,2,\n", 3000) + "1,2,x\n" + strings.Repeat("1,2,\n", 3000),
		},
	})
}

func TestAroundTheTable(t *testing.T) {
	const tables = "# Users\nDay,Users\n1,5\n2,7\n\n# Channels\nChannel,Sessions,Cost\nPaid,3,1\n\nPage,Views\n/,1\n/a,2\n"
	checkAll(t, "in.csv", []example{
		{name: "titles", in: "Report\n\nJuly,,\n" + abc, want: abc, skipped: "2 title lines above the header (lines 1, 3)"},
		{name: "comments", in: "# Made on Monday, by hand\nName,Kind\n#1,x\n", want: "Name,Kind\n#1,x\n"},
		{name: "hash as a name", in: "#,Name,Cost\n#1,a,2\n", want: "#,Name,Cost\n#1,a,2\n"},
		{name: "hash in a name", in: "# of clicks,Cost\n1,2\n", want: "# of clicks,Cost\n1,2\n"},
		{name: "details", in: "Account,Shop\nID,123\nReport ID,9\nZone,CET\nBy,Jo\nFor,Al\n\nFields\n" + abc, want: abc},
		{name: "padded details", in: "Account,Shop,\nZone,CET,\n,,\n" + abc, want: abc},
		{name: "long preamble", in: strings.Repeat("A line of preamble\n", 5000) + abc, want: abc},
		{name: "commas outnumber the table", in: "From Jan 1, 26\nTo Jan 2, 26\nOn Jan 3, 26\n\na\tb\tc\n1\t2\t3\n", want: "a,b,c\n1,2,3\n"},
		{name: "header_row", in: "x;y\nz;w\nu;v\nq;r\n" + abc, settings: format.Settings{HeaderRow: 5}, want: abc},
		{name: "header_row past the end", in: abc, settings: format.Settings{HeaderRow: 9}, err: "ends before line 9"},
		{name: "fillers", in: "a,b,c\n\n1,2,3\n , ,\n,\n\"\",\"\",\"\"\n4,5,6\n,,\n", want: abc, skipped: "5 blank lines (lines 2, 4, 5, 6, 8)"},
		{name: "footer", in: abc + "\nMade by Jo\nFilter:,a,b,c,d\nRows,2\n", want: abc, skipped: "3 footer lines (lines 5, 6, 7); 1 blank line (line 4)"},
		{name: "padded footer", in: abc + ",,\n© Example,,\nPage 1,,\n", want: abc},
		{name: "sparse row after a blank line", in: abc + "\nVideo,,\n", want: abc + "Video,,\n"},
		{name: "numbers are no note", in: abc + "\nPromo:,4,5\n", want: abc + "Promo:,4,5\n"},
		{name: "name with a copyright sign", in: abc + "\nToy© promo,4,\n", want: abc + "Toy© promo,4,\n"},
		{name: "padded footer of three words", in: abc + ",,\nErstellt am 01.02.2026,,\n", want: abc},
		{name: "copyright without a blank line", in: abc + "\"@2026 Example Inc. \"\n", want: abc},
		{name: "footer under no rows", in: "Rows: 0\n\na,b,c\n\n© Example\n", want: "a,b,c\n"},
		{name: "caption as a name", in: "Day:,b,c\n\nMon,2,3\nTue,5,6\n", want: "Day:,b,c\nMon,2,3\nTue,5,6\n"},
		{name: "comment over years", in: "# Made Jan 5, 2026, by Jo\nn,2025,2026\nx,1,2\n", want: "n,2025,2026\nx,1,2\n"},
		{name: "footer under a total", in: "n,b,c\nx,200,30\ny,5,6\n,205,36\nMade by Jo\n", want: "n,b,c\nx,200,30\ny,5,6\n"},
		{name: "padded title under a total", in: "n,b,c\nx,2,3\ny,5,6\nTotal,7,9\nMade by Jo,,\n", want: "n,b,c\nx,2,3\ny,5,6\n"},
		{name: "rows under a subtotal", in: "n,b,\nx,2,\nTotal,2,\n\ny,5,\n", want: "n,b\nx,2\nTotal,2\ny,5\n"},
		{name: "short line under a sparse row", in: "n,b,c\nx,2,3\ny,5,\nz,1", err: "in.csv:4: the row has 2 cells"},
		{name: "tables", in: tables, err: `holds 3 tables: 1 "Users" (line 2: "Day,Users"), 2 "Channels" (line 7`},
		{name: "small table below", in: abc + "\nPage,Views\n/,1\n/a,2\n", err: "holds 2 tables"},
		{name: "same width under a title", in: abc + "\nMore\n" + abc, err: "holds 2 tables"},
		{name: "table by title", in: tables, settings: format.Settings{Table: "channels"}, want: "Channel,Sessions,Cost\nPaid,3,1\n"},
		{name: "table by number", in: tables, settings: format.Settings{Table: "3"}, want: "Page,Views\n/,1\n/a,2\n"},
		{name: "last table of one row", in: abc + "\n# More\n" + abc + "\n# Audiences\nName,Users\nAll,7\n",
			settings: format.Settings{Table: "Audiences"}, want: "Name,Users\nAll,7\n"},
		{name: "no such table", in: tables, settings: format.Settings{Table: "4"}, err: "names 0 of the file's tables"},
	})
}

func TestSettingsAreValidated(t *testing.T) {
	err := format.Settings{
		Format: "xlsx.gz", Encoding: "klingon", Delimiter: "\"", HeaderRow: -1, Totals: "some", SkipFirst: "-1", SkipLast: "all",
		Decimal: ";", DateOrder: "ydm",
	}.Validate()
	for _, name := range []string{"format", "encoding", "delimiter", "header_row", "skip_first", "skip_last", "totals", "decimal", "date_order"} {
		if err == nil || !strings.Contains(err.Error(), name+" cannot be") {
			t.Errorf("the error does not name %s: %v", name, err)
		}
	}
}
