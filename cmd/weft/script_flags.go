package main

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

// scriptFlags are the flags of a command that runs a script on an input.
type scriptFlags struct {
	read                            format.Settings
	streams, streamSettings, params []string
	received                        bool
	timezone                        string
}

func (f *scriptFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.streams, "stream", nil, "let a file stand for a stream: `NAME=FILE`")
	flags.StringArrayVar(&f.streamSettings, "stream-setting", nil, "a read setting for such a file: `NAME.SETTING=VALUE`")
	flags.StringArrayVar(&f.params, "param", nil, "a value for params.NAME: `NAME=VALUE`")
	flags.StringVar(&f.timezone, "timezone", "", "the `ZONE` of times that give none (default: the project's, or UTC)")
	flags.BoolVar(&f.received, "received", false, "let STREAM@N mean its file as received, before any script")
	addReadFlags(flags, &f.read)
}

// addReadFlags adds the flags that settle how a file is read.
func addReadFlags(flags *pflag.FlagSet, s *format.Settings) {
	flags.StringVar(&s.Format, "format", "", "the input's `FORMAT`: "+strings.Join(format.Names(), ", "))
	flags.StringVar(&s.Encoding, "encoding", "", "the input's encoding, by a `NAME` such as windows-1252")
	flags.StringVar(&s.Delimiter, "delimiter", "", "the `CHARACTER` between cells, or tab")
	flags.Func("header-row", "the header's `LINE`, counted from 1, or none", func(line string) error {
		return s.HeaderRow.UnmarshalText([]byte(line))
	})
	flags.StringVar((*string)(&s.SkipFirst), "skip-first", "", "leave out exactly `N` rows under the header")
	flags.StringVar((*string)(&s.SkipLast), "skip-last", "", "leave out exactly `N` rows at the end")
	flags.StringVar(&s.Table, "table", "", "which of several tables, by `NUMBER` or title")
	flags.StringVar(&s.Sheet, "sheet", "", "which sheet of a workbook, by `NAME` or number")
	flags.StringVar(&s.Member, "member", "", "which file of a .zip, by `NAME` or pattern")
	flags.StringVar(&s.Records, "records", "", "the `PATH` to the rows in JSON, such as data.rows")
	flags.StringVar(&s.Totals, "totals", "", "what to do with unclear total rows: `keep|drop`")
	flags.StringVar(&s.Decimal, "decimal", "", "the decimal `MARK`: . or ,")
	flags.StringVar(&s.DateOrder, "date-order", "", "how 01/05/2026 reads: `dmy|mdy`")
	// Errors name a setting as weft.toml spells it, so that spelling works too.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
}

// options reads the flags that take pairs.
func (f *scriptFlags) options() (o adhoc.Options, err error) {
	o = adhoc.Options{Read: f.read, Received: f.received, Timezone: f.timezone}
	if !utf8.ValidString(strings.Join(f.params, " ")) {
		return o, errs.Usagef("a --param is not UTF-8; check the encoding of the terminal or the calling script")
	}
	if o.Params, err = pairs("--param", "NAME=VALUE", f.params); err != nil {
		return o, err
	}
	if o.Streams, err = pairs("--stream", "NAME=FILE", f.streams); err != nil {
		return o, err
	}
	o.StreamSettings, err = f.settingsByStream(o.Streams)
	return o, err
}

// withJob opens a command's SCRIPT and INPUT for the time of a call.
func (a *app) withJob(flags *scriptFlags, args []string, do func(*adhoc.Job) error) error {
	options, err := flags.options()
	if err != nil {
		return err
	}
	job, err := adhoc.Open(a.ctx, a.project, args[0], args[1], options)
	if err != nil {
		return err
	}
	defer job.Close()
	return do(job)
}

// settingsByStream gives each file of --stream its own settings. Those of the input could quietly misread a file
// from elsewhere. The date order is the exception, because a file that contradicts it is an error.
func (f *scriptFlags) settingsByStream(paths map[string]string) (map[string]format.Settings, error) {
	given, err := pairs("--stream-setting", "NAME.SETTING=VALUE", f.streamSettings)
	if err != nil {
		return nil, err
	}
	settings := map[string]format.Settings{}
	for stream := range paths {
		settings[stream] = format.Settings{DateOrder: f.read.DateOrder}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		dot := strings.LastIndexByte(key, '.')
		stream, setting := key[:max(dot, 0)], key[dot+1:]
		if _, known := paths[stream]; !known {
			return nil, errs.Usagef("--stream-setting %s is not about a --stream; %s", phrase.Quote(key),
				phrase.Suggest(stream, slices.Sorted(maps.Keys(paths))))
		}
		var one format.Settings
		flags := pflag.NewFlagSet(key, pflag.ContinueOnError)
		addReadFlags(flags, &one)
		if err := flags.Set(setting, given[key]); err != nil {
			return nil, errs.Usagef("--stream-setting %s: %w; `weft run --help` lists the read settings", key, err)
		}
		settings[stream] = config.Override(settings[stream], one)
	}
	return settings, nil
}

// pairs reads the values of a flag that takes NAME=VALUE.
func pairs(flag, shape string, values []string) (map[string]string, error) {
	all := map[string]string{}
	for _, pair := range values {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, errs.Usagef("%s %s has no name; write %[1]s %[3]s", flag, phrase.Quote(pair), shape)
		}
		if _, twice := all[name]; twice {
			return nil, errs.Usagef("%s gives %s twice; keep one", flag, phrase.Quote(name))
		}
		all[name] = value
	}
	return all, nil
}
