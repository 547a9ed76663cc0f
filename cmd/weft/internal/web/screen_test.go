package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/agenda"
)

// screen is what a person gets from a page at one width.
type screen struct {
	Path  string
	Width int
	// Text leaves out what is folded away.
	Text string
	// Faults name what is out of sight, illegible or leads to the wrong place.
	Faults []string
	// Points and Boxes count what was checked in the charts and the graph.
	Points, Boxes int
}

const screenInspector = `<script>
onload = () => {
	document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
		const page = frame.contentDocument, view = frame.contentWindow, faults = [];
		const all = selector => [...page.querySelectorAll(selector)].filter(e => e.checkVisibility() && e.getClientRects().length);
		if (view.ran || page.scripts.length) faults.push("markup was not escaped");
		if (page.documentElement.scrollWidth > view.innerWidth) faults.push("the page is too wide");
		for (const e of all(".status, .message pre, .name a, h1, .runs text, .runs circle")) {
			const box = e.getBoundingClientRect();
			if (box.left < 0 || box.right > view.innerWidth) faults.push("off the screen: " + e.textContent);
			if (e.matches(".runs text") && box.height < 11) faults.push("too small: " + e.textContent);
		}
		for (const e of all(".message pre, .name, .name a")) {
			if (e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1) faults.push("cut off: " + e.textContent);
		}
		let points = 0;
		for (const chart of all(".runs")) {
			const labels = [...chart.querySelectorAll(".dates text")].map(e => e.getBoundingClientRect()).filter(box => box.width);
			if (labels.some((box, i) => i && box.right > labels[i-1].left)) faults.push("dates overlap");
			chart.scrollIntoView();
			// The sample's first line has a point for each extract, oldest first.
			chart.querySelectorAll(".colour0 circle").forEach((point, i) => {
				const box = point.getBoundingClientRect();
				const link = page.elementFromPoint(box.x + box.width/2, box.y + box.height/2)?.closest("a")?.getAttribute("href");
				if (!link?.endsWith("@" + (i + 1))) faults.push("point " + (i + 1) + " leads to " + link);
				points++;
			});
		}
		const boxes = all(".box a");
		for (const link of boxes) {
			link.focus();
			if (link.getBBox().width > link.querySelector("rect").getBBox().width) faults.push("more than a box: " + link.textContent);
		}
		const path = frame.getAttribute("src");
		return {path, width: +frame.width, text: page.body.innerText, faults, points, boxes: boxes.length};
	}));
};
</script>`

func TestOnADesktopAndAPhone(t *testing.T) {
	chromium := needChromium(t)
	long := strings.Repeat("campaign_", 7)
	s := newSample(t, map[string]string{
		"weft.toml": fmt.Sprintf(`[streams]
			prices = { schedule = "@daily", command = ["pull"] }
			sales = { scripts = ["sales.weft"] }
			%sa = { from = "prices", export = %q }
			%[1]sb = { from = "prices" }`, long, "sales.weft/"+hostile+".csv"),
		"sales.weft": `join(how = "left", streams = ["prices"], keys = ["ID"])`,
	})
	_ = s.try("prices", -100, "ID,Price\na,1\n") // the export fails
	for n := range pageSize {
		s.fetch("sales", n-pageSize+9, "ID\na\nb\n")
	}
	s.slots = []agenda.Slot{{Stream: "prices", At: day(9), State: agenda.Failed, Attempts: 3, Error: traceback + hostile}}
	lastLine := "KeyError: 'token'" + hostile
	texts := map[string][]string{
		"/":                      {lastLine, long + "a", long + "b", "not exported"},
		"/graph":                 {long + "a", long + "b"},
		"/schedule":              {lastLine},
		"/streams/prices":        {lastLine},
		"/streams/sales":         {"today"},
		"/streams/" + long + "a": {hostile + ".csv"},
		"/extracts/sales@1":      {"50%"},
		"/lineage/prices@1":      {long + "a@1", long + "b@1"},
	}
	mux := http.NewServeMux()
	mux.Handle("/", withPolicy("", s.page))
	mux.HandleFunc("/inspector", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html>", screenInspector)
		for path := range texts {
			fmt.Fprintf(w, `<iframe width="390" height="800" src="%s"></iframe><iframe width="1280" height="800" src="%[1]s"></iframe>`, path)
		}
	})
	screens := report[[]screen](t, chromium, mux)
	if len(screens) != 2*len(texts) {
		t.Fatalf("the browser saw %d pages", len(screens))
	}
	for _, got := range screens {
		for _, text := range texts[got.Path] {
			if !strings.Contains(got.Text, text) {
				got.Faults = append(got.Faults, "it lacks "+text)
			}
		}
		if got.Path == "/streams/sales" && got.Points != 2*pageSize || got.Path == "/graph" && got.Boxes != 4 {
			t.Errorf("%s has %d points and %d boxes", got.Path, got.Points, got.Boxes)
		}
		if len(got.Faults) > 0 {
			t.Errorf("%s at %d px: %q", got.Path, got.Width, got.Faults)
		}
	}
}
