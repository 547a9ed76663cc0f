package join

import (
	"time"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/matching"
)

// Spec declares the instruction.
var Spec = spec.Spec{
	Name:    "join",
	Summary: "Combines the extract with other streams or subtables, by key or by interval.",
	Details: "Rows come in left order, each with its matches in right order; unmatched right rows come last. " +
		"A right column whose name is taken becomes STREAM_NAME. Every join reports what matched and what did not.",
	Leading: 3,
	Example: spec.Example{
		Script:  `join(how = "left", streams = ["google_ads"], keys = ["Product"])`,
		Input:   "Product,Spend\nA1,10.50\nB2,4.00\n",
		Streams: map[string]string{"google_ads": "Product,Clicks\nA1,50\nC3,90\n"},
		Want:    "Product,Spend,Clicks\nA1,10.50,50\nB2,4.00,\n",
	},
	New: func() spec.Options { return &options{NullKeys: keepNulls, Match: matching.Auto, Strategy: auto} },
}

type options struct {
	How         kind          `option:"how,required" choices:"left|right|inner|outer|interval|leftinterval|semi|anti" help:"Which rows to keep. semi and anti keep the left rows that have, or lack, a match."`
	Streams     []string      `option:"streams,stream" help:"The right side. Several are joined in turn."`
	Keys        []spec.Column `option:"keys" help:"The columns that must match."`
	Subtables   []string      `option:"subtables" help:"Subtables as the right side, after any streams."`
	Concatenate bool          `option:"concatenate" help:"Stack several right sides by column name and join them once."`

	LeftKey  []spec.Column `option:"left_key" help:"The left's keys, where the sides name them differently."`
	RightKey []spec.Column `option:"right_key" help:"The right's keys, in the order of left_key."`

	Columns      []spec.Column `option:"columns" help:"The right columns to bring, in this order. By default, all but the keys."`
	RightSelect  spec.Formula  `option:"right_select" help:"Keeps right rows before the join."`
	RightPrefix  []string      `option:"right_prefix" help:"Goes before the names of the right's columns; one, or one per right side."`
	Prefix       []string      `option:"prefix" help:"Short for right_prefix."`
	LeftPrefix   string        `option:"left_prefix" help:"Goes before the names of the left's columns, except the keys."`
	DistinctJoin bool          `option:"distinct_join" help:"Use only the first right row of each key; in an interval join, the first match."`
	Indicator    string        `option:"indicator" help:"The name of a last column that says both, left or right."`

	JoinAll bool `option:"join_all" help:"Use all of a stream's extracts, not only the latest."`
	spec.Extracts
	MaxAge time.Duration `option:"max_age" help:"Stop if the newest chosen extract is more than this much older than the current one, as in \"36h\"."`

	LeftStart   spec.Column `option:"left_start" help:"Where a left row's interval starts."`
	LeftStop    spec.Column `option:"left_stop" help:"Where it stops. Without this, a left row is a point."`
	RightStart  spec.Column `option:"right_start" help:"Where a right row's interval starts."`
	RightStop   spec.Column `option:"right_stop" help:"Where it stops. Without this, it lasts until the next start under its key."`
	IncludeStop *bool       `option:"include_stop" help:"Whether an interval holds its stop; a date then covers that whole day."`

	NullKeys    nullKeys      `option:"null_keys" choices:"keep|drop|match" help:"Rows with an empty key: keep them unmatched, drop them first, or let them match each other."`
	Match       matching.Rule `option:"match" choices:"auto|loose|exact" help:"auto looks past spaces, Unicode form and date spelling; loose also past letter case and number spelling; exact past nothing."`
	ConvertKeys bool          `option:"convert_keys" help:"With match = \"exact\", still look past Unicode form."`

	Prorata   []spec.Column `option:"prorata" help:"Columns of either side to split over the rows that their row became, so totals stay the same."`
	ProrataBy spec.Column   `option:"prorata_by" help:"The other side's column to weigh the shares by. By default they are equal."`

	Relation relation `option:"relation" choices:"1:1|m:1|1:m" help:"Stop if a side marked 1 repeats a key."`
	MaxRows  *int     `option:"max_rows" help:"Stop if the result would have more rows. By default, 10 million plus 100 times the inputs."`

	Strategy       strategy `option:"strategy" choices:"auto|prefetch|partition|row_by_row" help:"How to read the right side. It changes the speed, never the result."`
	RightPresorted bool     `option:"right_presorted" help:"The right side is sorted by its keys. This is checked, and the report says if it is untrue."`
}

type kind string

const (
	innerJoin        kind = "inner"
	leftJoin         kind = "left"
	rightJoin        kind = "right"
	outerJoin        kind = "outer"
	intervalJoin     kind = "interval"
	leftIntervalJoin kind = "leftinterval"
	semiJoin         kind = "semi"
	antiJoin         kind = "anti"
)

func (k kind) keepsUnmatchedLeft() bool {
	return k == leftJoin || k == outerJoin || k == leftIntervalJoin || k == antiJoin
}
func (k kind) keepsUnmatchedRight() bool { return k == rightJoin || k == outerJoin }
func (k kind) byInterval() bool          { return k == intervalJoin || k == leftIntervalJoin }
func (k kind) onlyFilters() bool         { return k == semiJoin || k == antiJoin }

type nullKeys string

const (
	keepNulls  nullKeys = "keep"
	dropNulls  nullKeys = "drop"
	matchNulls nullKeys = "match"
)

type relation string

func (r relation) leftIsUnique() bool  { return r == "1:1" || r == "1:m" }
func (r relation) rightIsUnique() bool { return r == "1:1" || r == "m:1" }
