package inspect

import (
	"encoding/base64"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/idkit/idkit"
)

const (
	aULID     = "01FWHE4YDGFK1SHH6W1G60EECF"
	aUUIDv7   = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f"
	aUUIDv4   = "919108f7-52d1-4320-9bac-f847db4148a8"
	anObject  = "55f14312c7447c3da7051b26"
	aKSUID    = "0ujtsYcgvSTl8PAuAdqWYSMnLOv"
	aTweet    = "1593572310593806338"
	aLinkedIn = "7256902784527069184"
)

// onDate runs test on a day when aTweet, read in Discord's layout, is recent.
func onDate(t *testing.T, test func(t *testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 20, 0, 0, 0, 0, time.UTC)))
		test(t)
	})
}

// pasted gives the format and text of each input's first reading.
var pasted = map[string]string{
	`ObjectId("` + anObject + `")`:     "objectid " + anObject,
	`new ObjectId('` + anObject + `')`: "objectid " + anObject,
	`{ "$oid": "` + anObject + `" }`:   "objectid " + anObject,
	"0x" + anObject:                    "objectid " + anObject, // which is also a valid ULID and TypeID
	`"` + aULID + `"`:                  "ulid " + aULID,
	`UUID("` + aUUIDv4 + `")`:          "uuidv4 " + aUUIDv4,
	"'" + aUUIDv7 + "'::uuid":          "uuidv7 " + aUUIDv7,
	`Long("175928847299117063")`:       "snowflake 175928847299117063",

	"0x017F22E279B07CC398C4DC0C0C07398F":          "uuidv7 " + aUUIDv7,
	`\x017f22e279b07cc398c4dc0c0c07398f`:          "uuidv7 " + aUUIDv7,
	"X'017F22E279B07CC398C4DC0C0C07398F'":         "uuidv7 " + aUUIDv7,
	`BinData(4, "AX8i4nmwfMOYxNwMDAc5jw==")`:      "uuidv7 " + aUUIDv7,
	`\x0669f7efb5a1cd34b5f99d1154fb6853345c9735`:  "ksuid " + aKSUID,
	"0x0271065ac1020007":                          "snowflake 175928847299117063",
	"0x271065ac1020007":                           "snowflake 175928847299117063",
	"AX8i4nmwfMOYxNwMDAc5jw==":                    "uuidv7 " + aUUIDv7,
	"kZEI91LRQyCbrPhH20FIqA":                      "uuidv4 " + aUUIDv4,
	"UHKjBazX_UG8dEAJaikK1g==":                    "uuidv4 05a37250-d7ac-41fd-bc74-40096a290ad6", // in .NET's order
	"UHKjBazX_UG8dEAJaikK1g":                      "uuidv4 05a37250-d7ac-41fd-bc74-40096a290ad6",
	"iYyuNfupXpnLW2ASFR7d1q":                      "uuidv4 " + aUUIDv4, // from npm short-uuid 6.0.3
	"1bHGAXWWp4nyyPjqh9idcZ":                      "uuidv7 " + aUUIDv7,
	"CXc85b4rqinB7s5J52TRYb":                      "uuidv4 3b1f8b40-222c-4a6e-b77e-779d5a94e21c", // from Python's shortuuid
	"1989357241971137676463954034883508623":       "uuidv7 " + aUUIDv7,
	"01933b98-7e9f-bde4-2a24-7c603489e802":        "ulid 01JCXSGZMZQQJ2M93WC0T8KT02",
	"01933b98-7e9f-1de4-aa24-7c603489e802":        "ulid 01JCXSGZMZ3QJAM93WC0T8KT02", // not a UUIDv1 of the year 4751
	"0x01933b987e9fbde42a247c603489e802":          "ulid 01JCXSGZMZQQJ2M93WC0T8KT02",
	"00000134-d423-5a10-109a-dd5e0e8f0005":        "flake 8HFaR8qWtRlGDHnO57",
	"org_" + aULID:                                "ulid " + aULID,
	"sk_live_" + aKSUID:                           "ksuid " + aKSUID,
	"req-" + aUUIDv4:                              "uuidv4 " + aUUIDv4,
	"USER#" + aUUIDv7:                             "uuidv7 " + aUUIDv7,
	"tw_175928847299117063":                       "snowflake 175928847299117063", // which is also a valid NanoID
	"doc_V1StGXR8_Z5jdHi6B-myT":                   "nanoid V1StGXR8_Z5jdHi6B-myT",
	"urn:li:activity:" + aLinkedIn:                "linkedin " + aLinkedIn,
	"user_01h455vb4pex5vsknk084sn02q":             "typeid user_01h455vb4pex5vsknk084sn02q",
	"https://x.com/i/status/" + aTweet:            "snowflake " + aTweet,
	"mobile.twitter.com/a/status/" + aTweet + "/": "snowflake " + aTweet,

	"https://X.com:443/a/status/" + aTweet + "/photo/1?s=20&t=175928847299117063": "snowflake " + aTweet,
	"https://discord.com/channels/81384788765712384/1/175928847299117063":         "discord 175928847299117063",
	"https://www.instagram.com/natgeotravel/reel/DFiLS_II0aa/?igsh=MTc4MmM1YmI2":  "shortcode DFiLS_II0aa",
	"https://www.instagram.com/stories/a/3558456349862872730/":                    "instagram 3558456349862872730",
	"https://www.linkedin.com/posts/a_b-activity-" + aLinkedIn + "-AbCd":          "linkedin " + aLinkedIn,
	"https://www.linkedin.com/feed/?urn=urn%3Ali%3Aactivity%3A" + aLinkedIn:       "linkedin " + aLinkedIn,
	"https://www.tiktok.com/@a/video/" + aLinkedIn:                                "tiktok " + aLinkedIn,
	"https://bsky.app/profile/bsky.app/post/3l6oveex3ii2l":                        "tid 3l6oveex3ii2l",
	"at://did:plc:z72i7hdynmk6r22z27h6tvur/app.bsky.feed.post/3l6oveex3ii2l":      "tid 3l6oveex3ii2l",
	"https://social.example/@a/112277929257317646":                                "mastodon 112277929257317646",
	"https://shop.example/users/" + aUUIDv4 + "/orders/" + aULID + "?p=" + aKSUID: "ulid " + aULID,
	"https://x.com@notx.com/i/status/" + aTweet:                                   "discord " + aTweet,
}

func TestPastedIDs(t *testing.T) {
	onDate(t, func(t *testing.T) {
		for text, want := range pasted {
			result := Inspect(text, idkit.Spec{})
			if assert.Empty(t, result.Error) {
				assert.Equal(t, want, result.Readings[0].Format+" "+result.Readings[0].Text, text)
				assert.Empty(t, result.Suggestion, text)
			}
		}
		assert.Equal(t, "2022-11-18", Inspect("https://x.com/i/status/"+aTweet, idkit.Spec{}).Readings[0].Time[:10])
		assert.Equal(t, Field{Name: "prefix", Value: "org"}, Inspect("org_"+aULID, idkit.Spec{}).Readings[0].Fields[0])
	})
}

func TestANamedFormatIsUnwrappedToo(t *testing.T) {
	onDate(t, func(t *testing.T) {
		for _, c := range [][3]string{
			{"ulid", aUUIDv7, aULID},
			{"ulid", "org_" + aULID, aULID},
			{"xid", "0x4d88e15b60f486e428412dc9", "9m4e2mr0ui3e8a215n4g"},
			{"upid", "01933b9c-a723-e1ea-609d-d6372631d096", "abcd_2adnrb7b6jkyos6xusvmaa"},
			{"tid", "1770648383121733649", "3l6oveex3ii2l"},
			{"discord", "https://x.com/i/status/" + aTweet, aTweet},
			{"uuidv7", "AX8i4nmwfMOYxNwMDAc5jw", aUUIDv7},

			{"uuidv7", aULID, ""},
			{"uuidv7", "kZEI91LRQyCbrPhH20FIqA==", ""},
			{"typeid:prefix=user", "order_01h455vb4pex5vsknk084sn02q", ""},
			{"typeid", "User_01h455vb4pex5vsknk084sn02q", ""},
			{"snowflake", "user_42", ""},
		} {
			id, err := Parse(idkit.MustParseSpec(c[0]), c[1])
			if c[2] == "" {
				assert.Error(t, err, c)
			} else if assert.NoError(t, err, c) {
				assert.Equal(t, c[2], id.String())
			}
		}
	})
}

func TestNoReadingIsClaimedByChance(t *testing.T) {
	onDate(t, func(t *testing.T) {
		for _, text := range []string{
			"https://x.com/jack/status/20", "https://www.instagram.com/DescriptIon1/", "https://youtu.be/DFiLS_II0aa",
			"cus_NffrFeUfNV2Hib", "ts-1645557742000", "0x7ffee4b1", "AccountReferenceId", "EQyuCsA4ysv7ezXReOrk4i",
			"13c7f72eff938c3cba49cfb88fa840868effca9c", "x" + aULID + "x", "123456789012345678901234567890123456",
			"a17f22e2-79b0-7cc3-98c4-0u375nxqh5cq", `ObjectId("")`, "order_01fwhe4ydgfk1shh6w1g60eecff",
		} {
			assert.NotEmpty(t, Inspect(text, idkit.Spec{}).Error, text)
		}
		// The first 48 bits of this UUIDv4 happen to be a date in 2024.
		assert.Len(t, Inspect("01933b98-7e9f-4de4-aa24-7c603489e802", idkit.Spec{}).Readings, 1)
	})
}

// An encoding without marks can often be read in another, so One must refuse before it errs.
func TestOneNeverPicksTheWrongEncoding(t *testing.T) {
	onDate(t, func(t *testing.T) {
		rng, read := rand.NewChaCha8([32]byte{}), 0
		const tries = 1000
		for range tries {
			b := make([]byte, uuidSize)
			_, _ = rng.Read(b)
			b[6], b[8] = 0x40|b[6]&0xf, 0x80|b[8]&0x3f
			for _, text := range []string{base64.RawURLEncoding.EncodeToString(b), string(shortUUIDs[0].codec.Append(nil, b)), string(shortUUIDs[1].codec.Append(nil, b))} {
				if id, err := One(text); err != nil {
					require.ErrorIs(t, err, ErrAmbiguous)
				} else {
					require.Equal(t, b, id.Bytes(), text)
					read++
				}
			}
		}
		assert.Greater(t, read, 3*tries*9/10)

		id, err := One("UHKjBazX_UG8dEAJaikK1g==")
		require.NoError(t, err)
		assert.Equal(t, "5072a305-acd7-fd41-bc74-40096a290ad6", id.String(), "a byte order is never guessed")
		_, err = One("7zzzzzzzzzzzz")
		assert.ErrorIs(t, err, ErrAmbiguous)
	})
}

func TestFieldsOfReadOnlyFormats(t *testing.T) {
	onDate(t, func(t *testing.T) {
		for text, want := range map[string]string{
			"3l6oveex3ii2l":               "2024-10-17T07:06:51.642318Z clock_id=17 number=1770648383121733649",
			"ybyPRoQWzX":                  "2015-01-29T10:15:13.321Z shard=4187 sequence=215 node=4187 number=908540701891980503",
			"8HFaR8qWtRlGDHnO57":          "2012-01-12T22:56:53.776Z worker=109add5e0e8f sequence=5",
			"abcd_2adnrb7b6jkyos6xusvmaa": "2024-11-17T19:32:22.400Z random=23e1ea609dd63726 prefix=abcd version=6",
		} {
			r := Inspect(text, idkit.Spec{}).Readings[0]
			got := r.Time
			for _, f := range r.Fields {
				got += " " + f.Name + "=" + f.Value
			}
			assert.Equal(t, want, got)
		}
	})
}

func FuzzWords(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	noise := regexp.MustCompile(`%[[:xdigit:]]{2}|\\[nrt]|\\u[[:xdigit:]]{4}|\x1b\[[0-9;]*m|\b\d{1,10}\.\d+\b`)
	word := regexp.MustCompile(`[\w-]+`)
	f.Fuzz(func(t *testing.T, line string) {
		require.Equal(t, word.FindAllString(noise.ReplaceAllLiteralString(line, " "), -1), slices.Collect(words(line, "")))
	})
}

func FuzzPasted(f *testing.F) {
	for text := range pasted {
		f.Add(text, uint8(0))
	}
	specs := append([]idkit.Spec{{}}, idkit.Formats()...)
	f.Fuzz(func(t *testing.T, text string, format uint8) {
		spec := specs[int(format)%len(specs)]
		result := Inspect(text, spec)
		_, err := Parse(spec, text)
		require.True(t, result.Error == "" || err != nil)
		for _, r := range result.Readings {
			back, err := r.ID.Spec().Parse(r.Text)
			require.NoError(t, err)
			require.True(t, back == r.ID)
		}
		if IsID(text, spec) {
			require.NoError(t, err)
		}
		for _, found := range Find(nil, text, spec) {
			require.True(t, strings.Contains(text, found))
		}
	})
}

func BenchmarkInspect(b *testing.B) {
	for _, text := range []string{aULID, aUUIDv7, aTweet} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				Inspect(text, idkit.Spec{})
			}
		})
	}
}
