package web

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// browsingTour uses the views as a reader would, at each width, and leaves a list of what was wrong.
const browsingTour = `<body><script>
const hostile = %s, wrong = [];
let steps = 0;

async function tour(width) {
	const frame = Object.assign(document.createElement("iframe"), {width, height: 800});
	document.body.append(frame);
	const one = selector => frame.contentDocument.querySelector(selector);
	const all = selector => [...frame.contentDocument.querySelectorAll(selector)];
	const check = (holds, what) => holds || wrong.push(width + " px, " + frame.contentWindow.location + ": " + what);
	const step = async (act, ...texts) => {
		await new Promise(loaded => { frame.onload = loaded; act(); });
		const page = frame.contentDocument;
		check(!frame.contentWindow.ran && !page.scripts.length, "markup was not escaped");
		check(page.documentElement.scrollWidth <= width, "the page is too wide");
		texts.forEach(text => check(page.body.innerText.includes(text), "lacks " + text));
		steps++;
	};
	const click = label => all("a, button").find(e => e.textContent == label).click();

	await step(() => frame.src = "/history/ads", hostile + " cell", hostile + " cost", "480 rows", "version B");
	check(all(".sheet td").every(cell => cell.scrollWidth <= cell.clientWidth), "a cell is clipped");
	await step(() => { one(".jump [name=page]").value = 5; click("Go"); }, "401–480");
	await step(() => click(hostile + " cost"), "1–100");
	await step(() => {
		one("[name=find]").value = hostile;
		one("[name=where]").value = '{Date} >= date("2026-02-28")';
		all("[name=column]").slice(1).forEach(box => box.checked = true);
		click("Show");
	}, "4 rows", "Columns: 2 of 3", "242");
	check(one("[aria-sort]") && one("[name=find]").value == hostile, "the form lost its state");
	await step(() => click("1"), "Row 1", "report.csv", hostile + " cell");

	await step(() => frame.src = "/days/ads", "120 days");
	await step(() => click(hostile + " cost"), "Apr 30");
	const heights = all(".day-chart text").map(label => label.getBoundingClientRect().height).filter(Boolean);
	check(heights.length > 4 && Math.min(...heights) >= 11, "the labels are too small");
	const bar = all(".day-chart .slot")[119].getBoundingClientRect();
	const hit = frame.contentDocument.elementFromPoint(bar.x + bar.width / 2, bar.bottom - 2);
	await step(() => hit.dispatchEvent(new MouseEvent("click", {bubbles: true})), "2026-01-01 after each pull", "+8");
	await step(() => click("Compare"), "From ads@1.1 to ads@2.1", hostile + " cell");
	await step(() => { all("[name=key]").slice(0, 2).forEach(box => box.checked = true); one("button.primary").click(); }, "changed");
	await step(() => { one("[name=where]").value = hostile; one("button.primary").click(); }, "filter:1:", hostile);
	await step(() => frame.src = "/data/ads@1", hostile + " cell");
}

Promise.all([1280, 390].map(width => tour(width).catch(e => wrong.push(width + " px: " + e.stack))))
	.then(() => fetch("/toured", {method: "POST", body: JSON.stringify({steps, wrong})}));
</script>`

func TestBrowsingInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("this needs chromium on PATH, and no -short")
	}
	s := newSample(t, map[string]string{"weft.toml": "[streams.ads]\nhistory = { by = 'Date' }"})
	long := strings.Repeat("Autumn_sale_", 6)
	for pull, days := range []int{120, 1} {
		rows := [][]string{{"Date", hostile + "\nname", hostile + " cost"}}
		for n := 1; n <= days; n++ {
			for _, name := range []string{hostile + " cell", long + "version A", long + "version B", "plain"} {
				if name == hostile+" cell" && n > 62 {
					name = "late"
				}
				rows = append(rows, []string{day(n).Format(time.DateOnly), name, fmt.Sprint(n + 2*pull)})
			}
		}
		var text strings.Builder
		must(t, csv.NewWriter(&text).WriteAll(rows))
		s.fetch("ads", 1+pull, text.String())
	}

	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	reports := make(chan []byte, 1)
	mux := http.NewServeMux()
	mux.Handle("/", withPolicy("", s.page)) // so that escaping alone must hold
	mux.HandleFunc("/tour", func(w http.ResponseWriter, _ *http.Request) {
		quoted, _ := json.Marshal(hostile)
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprintf(w, browsingTour, quoted)
	})
	mux.HandleFunc("/toured", func(_ http.ResponseWriter, r *http.Request) {
		report, _ := io.ReadAll(r.Body)
		reports <- report
		stop()
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	// Chromium's other processes may still write there as the test ends, which t.TempDir would take for a failure.
	profile, err := os.MkdirTemp("", "weft-chromium")
	must(t, err)
	defer os.RemoveAll(profile)
	browser := exec.CommandContext(ctx, chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--user-data-dir="+profile, server.URL+"/tour")
	if os.Geteuid() == 0 {
		browser.Args = append(browser.Args, "--no-sandbox") // Chromium does not start as root otherwise
	}
	browser.Cancel, browser.WaitDelay = func() error { return browser.Process.Signal(os.Interrupt) }, 10*time.Second
	err = browser.Run()
	if len(reports) == 0 {
		t.Fatalf("the tour did not end: %v", err)
	}
	var report struct {
		Steps int
		Wrong []string
	}
	must(t, json.Unmarshal(<-reports, &report))
	if report.Steps != 2*12 || len(report.Wrong) > 0 {
		t.Errorf("after %d steps:\n%s", report.Steps, strings.Join(report.Wrong, "\n"))
	}
}
