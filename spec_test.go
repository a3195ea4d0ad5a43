package idkit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
	"github.com/idkit/idkit/monotonic"
	"github.com/idkit/idkit/snowflake"
	"github.com/idkit/idkit/tsid"
)

const customLayout = "snowflake:epoch=2025-01-01,layout=time40+datacenter8+worker6+sequence9"

var canonicalSpecs = map[string]string{
	"ULID":                                             "ulid",
	" twitter: ":                                       "snowflake",
	"uuidv7:Rollback=Refuse, method = 3":               "uuidv7:method=precision,rollback=refuse",
	"ksuid:counterbits=20,overflow=fail":               "ksuid:counterbits=20,overflow=fail",
	"ulid:maxwait=none,maxdrift=1500us":                "ulid:maxwait=0s,maxdrift=1.5ms",
	"discord:worker=1,process=2":                       "discord:node=34",
	"snowflake:spread=false,node=010":                  "snowflake:node=10,spread=false",
	"sonyflake:epoch=2025-01-01":                       "sonyflake2",
	"snowflake:epoch=1288834974657":                    "snowflake",
	"sonyflake:epoch=2020-01-01 01:00+01,tick=500us":   "snowflake:epoch=2020-01-01,tick=500us,layout=time39+sequence8+machine16",
	customLayout + ",datacenter=3,worker=17":           customLayout + ",node=209",
	"twitter:Worker=0":                                 "snowflake:worker=0",
	"snowflake:above=0175928847299117063,datacenter=3": "snowflake:datacenter=3,above=175928847299117063",
	"tsid:above=38352658567418872":                     "tsid:above=01221H8Q1MMZR",
	"tsid:node=3,nodebits=8":                           "tsid:nodebits=8,node=3",
	"tsid:nodebits=10,epoch=2020-01-01":                "tsid:nodebits=10",
	"typeid:prefix=user,method=2":                      "typeid:prefix=user,method=random",
	"nanoid:length=6,alphabet=cB=a:":                   "nanoid:alphabet=:=Bac,length=6",
	"nanoid:alphabet=useandom-26T198340PX75pxJACKVERYMINDBUSHWOLF_GQZbfghjklqvwyzrict": "nanoid",
}

var badSpecs = map[string]string{
	"":                                        "the formats are uuidv7, ulid, ksuid,",
	"uuid7":                                   `unknown format "uuid7"`,
	"number":                                  "unknown format",
	"ulid:node=1":                             `unknown setting "node"; the settings are method, `,
	"snowflake:nod=1":                         "node, datacenter, worker",
	"uuidv4:method=1":                         "this format has none",
	"ulid:method":                             "not key=value",
	"ulid:method=1,":                          "not key=value",
	"ulid:method=1,METHOD=2":                  "set twice",
	"ulid:method=4":                           "from 1 to 3",
	"ulid:rollback=ignore":                    "wait, continue, refuse",
	"ulid:maxwait=10":                         "not a duration",
	"uuidv7:counterbits=0":                    "from 12 to 42",
	"snowflake:node=":                         "from 0 to 1023",
	"snowflake:node=1024":                     "from 0 to 1023",
	"snowflake:node=-1":                       "from 0 to 1023",
	"snowflake:node=O7":                       "from 0 to 1023",
	"snowflake:datacenter=32":                 "from 0 to 31",
	"snowflake:above=-1":                      "above",
	"ulid:above=1":                            `unknown setting "above"`,
	"snowflake:node=1,worker=1":               "not both",
	"snowflake:spread=maybe":                  "true or false",
	"snowflake:epoch=-24h":                    "want a form",
	"snowflake:epoch=01/02/2024":              "ambiguous",
	"snowflake:tick=0s":                       "tick",
	"snowflake:layout=time60+worker9":         "at most 64",
	"snowflake:layout=time41+tick5+sequence9": "which is a setting",
	"tsid:nodebits=21":                        "from 0 to 20",
	"tsid:nodebits=2,node=4":                  "from 0 to 3",
	"typeid:prefix=User":                      `byte 0 ("U")`,
	"nanoid:alphabet=aa":                      "twice",
	"nanoid:alphabet=a b":                     "space",
	"nanoid:length=0":                         "from 1 to 65536",
}

func TestParseSpec(t *testing.T) {
	for text, want := range canonicalSpecs {
		spec, err := idkit.ParseSpec(text)
		require.NoError(t, err)
		assert.Equal(t, want, spec.String())
		assert.True(t, spec == idkit.MustParseSpec(want), text)
	}
	for text, reason := range badSpecs {
		spec, err := idkit.ParseSpec(text)
		assert.ErrorContains(t, err, reason, text)
		assert.ErrorIs(t, err, idkit.ErrInvalidSpec, text)
		assert.Zero(t, spec)
	}
}

func TestTheZeroSpecReadsBack(t *testing.T) {
	data, err := json.Marshal(idkit.Spec{})
	require.NoError(t, err)
	spec := idkit.MustParseSpec("ulid")
	require.NoError(t, json.Unmarshal(data, &spec))
	assert.Zero(t, spec)
}

func FuzzParseSpec(f *testing.F) {
	f.Add("tsid:prefix=order,above=7")
	f.Add("yitter:epoch=1582165202020")
	for _, seeds := range []map[string]string{canonicalSpecs, badSpecs} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := idkit.ParseSpec(text)
		if err != nil {
			return
		}
		back, err := idkit.ParseSpec(spec.String())
		require.NoError(t, err)
		require.True(t, back == spec, "%s came back as %s", spec, back)
		if info := spec.Info(); info.Tick > 0 {
			lowest, highest, err := spec.Bounds(info.Epoch, info.End)
			require.NoError(t, err)
			require.Negative(t, lowest.Compare(highest))
			require.True(t, highest == parse(t, text, highest.String()))
		}
	})
}

func TestInfo(t *testing.T) {
	facts := func(spec string) string {
		i := idkit.MustParseSpec(spec).Info()
		return fmt.Sprintln(i.Bits, i.Size, i.TextLength, i.Tick, i.End.Format(time.DateOnly), i.RandomBits, i.Order, i.Nodes, i.NeedsNode, i.Rate)
	}
	for spec, want := range map[string]string{
		"uuidv7":             "128 16 36 1ms 10889-08-02 73 strict 0 false 0",
		"ulid:method=none":   "128 16 26 1ms 10889-08-02 80 by tick 0 false 0",
		"ksuid":              "160 20 27 1s 2150-06-19 127 strict 0 false 0",
		"tsid:nodebits=0":    "64 8 13 1ms 2089-09-06 22 strict 1 true 4.194304e+09",
		"sonyflake:node=1":   "63 8 19 10ms 2188-11-16 0 strict 65536 false 25600",
		"mastodon":           "64 8 20 1ms 6429-10-17 0 strict 1 true 6.5536e+07",
		"baidu":              "63 8 19 1s 2024-11-20 0 strict 4194304 true 8192",
		customLayout:         "63 8 19 1ms 2059-11-04 0 strict 16384 true 512000",
		"xid":                "96 12 20 1s 2106-02-07 64 by tick 0 false 0",
		"typeid:prefix=user": "128 16 31 1ms 10889-08-02 73 strict 0 false 0",
		"nanoid":             "126 21 21 0s 0001-01-01 126 none 0 false 0",
	} {
		assert.Equal(t, want+"\n", facts(spec), spec)
	}
	idkit.MustParseSpec("ulid").Info().Fields[0].Bits = 1
	assert.Equal(t, 128, idkit.MustParseSpec("ulid").Info().Bits, "the table is not shared")
}

func TestLayouts(t *testing.T) {
	layout, ok := idkit.MustParseSpec("discord:node=1").SnowflakeLayout()
	assert.True(t, ok && layout == snowflake.Discord())
	tsids, ok := idkit.MustParseSpec("tsid").TSIDLayout()
	assert.True(t, ok && tsids == tsid.DefaultLayout())
	_, ok = idkit.MustParseSpec("tsid").SnowflakeLayout()
	assert.False(t, ok)
}

func TestBoundsAndNewAt(t *testing.T) {
	for _, spec := range append(idkit.Formats(), idkit.MustParseSpec("typeid:prefix=user")) {
		t.Run(spec.String(), func(t *testing.T) {
			info := spec.Info()
			at := info.Epoch.Add(1000 * time.Hour)
			lowest, highest, err := spec.Bounds(at, at)
			id, newErr := spec.NewAt(at)
			if info.Tick == 0 {
				assert.ErrorContains(t, err, "holds no time")
				assert.ErrorIs(t, err, idkit.ErrNoTime)
				_, err = spec.NewBackfill()
				assert.ErrorIs(t, err, idkit.ErrNoTime)
				assert.True(t, info.ReadOnly || errors.Is(newErr, idkit.ErrNoTime))
				assert.Error(t, newErr)
				return
			}
			require.NoError(t, err)
			switch {
			case info.ReadOnly: // see TestNothingMintsAReadOnlyFormat
			case info.Nodes > 0:
				assert.ErrorContains(t, newErr, "backfill")
			default:
				require.NoError(t, newErr)
				assert.Equal(t, spec, id.Spec())
				assert.True(t, lowest.Compare(id) <= 0 && id.Compare(highest) <= 0)
				_, err = spec.NewAt(time.Time{})
				assert.ErrorIs(t, err, monotonic.ErrTimeRange)
			}

			// Beyond the range a bound clamps; it does not wrap.
			lowest, highest, err = spec.Bounds(time.Time{}, info.End.AddDate(20000, 0, 0))
			require.NoError(t, err)
			first, _ := lowest.Time()
			last, _ := highest.Time()
			assert.Equal(t, []time.Time{info.Epoch, info.End}, []time.Time{first, last})

			_, _, err = spec.Bounds(at, at.Add(-time.Nanosecond))
			assert.ErrorContains(t, err, "ends before it starts")
		})
	}
}

func TestNothingMintsAReadOnlyFormat(t *testing.T) {
	for _, spec := range idkit.Formats() {
		if !spec.Info().ReadOnly {
			continue
		}
		_, err := spec.New(idkit.WithNode(1))
		assert.ErrorContains(t, err, "only reads IDs", spec)
		_, err = spec.NewAt(start)
		assert.ErrorContains(t, err, "only reads IDs", spec)
		_, err = spec.NewBackfill()
		assert.Error(t, err, spec)
		_, isSnowflake := spec.SnowflakeLayout()
		assert.False(t, isSnowflake, "%s gives out a layout, which snowflake.NewGenerator would take", spec)
	}
}
