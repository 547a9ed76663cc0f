package lsp

// These are the few types of the Language Server Protocol that weft uses. go.lsp.dev/protocol has them all, but would
// add a twelfth to the time of weft's first build.

// position counts lines and UTF-16 code units, from 0.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

// params has the fields of every request and notification about a document.
type params struct {
	TextDocument struct {
		URI  string `json:"uri"`
		Text string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Text string `json:"text"`
	} `json:"contentChanges"`
	Position position  `json:"position"`
	Range    textRange `json:"range"`
}

type problem struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

const severityError = 1

type completionItem struct {
	Label         string   `json:"label"`
	Kind          itemKind `json:"kind"`
	Detail        string   `json:"detail,omitempty"`
	Documentation string   `json:"documentation,omitempty"`
	FilterText    string   `json:"filterText"`
	TextEdit      textEdit `json:"textEdit"`
}

type itemKind int

const (
	methodItem   itemKind = 2
	functionItem itemKind = 3
	fieldItem    itemKind = 5
	variableItem itemKind = 6
	moduleItem   itemKind = 9
	propertyItem itemKind = 10
	valueItem    itemKind = 12
)

type hoverResult struct {
	Contents struct {
		Kind  string `json:"kind"`
		Value string `json:"value"`
	} `json:"contents"`
	Range textRange `json:"range"`
}

type codeAction struct {
	Title string `json:"title"`
	Kind  string `json:"kind"`
	Edit  struct {
		Changes map[string][]textEdit `json:"changes"`
	} `json:"edit"`
}

func capabilities() map[string]any {
	const wholeText = 1
	return map[string]any{
		"textDocumentSync":           map[string]any{"openClose": true, "change": wholeText, "save": map[string]any{}},
		"completionProvider":         map[string]any{"triggerCharacters": []string{"{", `"`, "."}},
		"hoverProvider":              true,
		"definitionProvider":         true,
		"documentFormattingProvider": true,
		"codeActionProvider":         true,
	}
}
