//go:build integration && unix

package frameworks

import (
	"bytes"
	"encoding"
	"encoding/gob"
	"encoding/json"
	"reflect"

	burntsushi "github.com/BurntSushi/toml"
	"github.com/fxamacker/cbor/v2"
	"github.com/go-playground/validator/v10"
	"github.com/google/go-cmp/cmp"
	pelletier "github.com/pelletier/go-toml/v2"
	"github.com/vmihailenco/msgpack/v5"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func encoderStack(name string, marshal func(any) ([]byte, error), unmarshal func([]byte, any) error) stack {
	return stack{name: name, try: func(s subject) error {
		for _, want := range []id{s.a, s.b} {
			data, err := marshal(s.record("", want))
			if err != nil {
				return err
			}
			got := s.record("", nil)
			if err := unmarshal(data, got); err != nil {
				return silent("written, and cannot be read: %v", err)
			}
			if err := same(want, idOf(got), nil); err != nil {
				return err
			}
		}
		return nil
	}}
}

func gobMarshal(value any) ([]byte, error) {
	var out bytes.Buffer
	err := gob.NewEncoder(&out).Encode(value)
	return out.Bytes(), err
}

func gobUnmarshal(data []byte, into any) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}

func encoderStacks() []stack {
	validate := validator.New()
	return []stack{
		{name: "JSON map key", try: func(s subject) error {
			set := reflect.MakeMap(reflect.MapOf(s.typ(), reflect.TypeFor[bool]()))
			set.SetMapIndex(reflect.ValueOf(s.a), reflect.ValueOf(true))
			data, err := json.Marshal(set.Interface())
			if err != nil {
				return err
			}
			got := reflect.New(set.Type())
			if err := json.Unmarshal(data, got.Interface()); err != nil {
				return err
			}
			return same(s.a, got.Elem().MapKeys()[0].Interface(), nil)
		}},
		{
			name: "protobuf", recipe: "protobuf",
			// A message has fields of protobuf's own types only, so there is nothing to try first.
			retry: func(s subject) error {
				var wire, viaJSON wrapperspb.StringValue
				var data []byte
				got := s.blank()
				return same(s.a, got, steps(
					func() (err error) { data, err = proto.Marshal(wrapperspb.String(s.a.String())); return err },
					func() error { return proto.Unmarshal(data, &wire) },
					func() (err error) { data, err = protojson.Marshal(&wire); return err },
					func() error { return protojson.Unmarshal(data, &viaJSON) },
					func() error { return got.(encoding.TextUnmarshaler).UnmarshalText([]byte(viaJSON.GetValue())) },
				))
			},
		},
		{name: "validator `required`", try: func(s subject) error {
			const tag = `validate:"required"`
			if validate.Struct(s.record(tag, nil)) == nil {
				return silent("a missing ID is accepted")
			}
			return validate.Struct(s.record(tag, s.a))
		}},
		{name: "JSON `,string`", try: func(s subject) error {
			const tag = `json:",string"`
			data, err := json.Marshal(s.record(tag, s.a))
			if err != nil {
				return err
			}
			got := s.record(tag, nil)
			err = json.Unmarshal(data, got)
			return same(s.a, idOf(got), err)
		}},
		encoderStack("YAML", yaml.Marshal, yaml.Unmarshal),
		withServer(encoderStack("TOML", burntsushi.Marshal, burntsushi.Unmarshal), "BurntSushi"),
		withServer(encoderStack("TOML", pelletier.Marshal, pelletier.Unmarshal), "pelletier"),
		encoderStack("gob", gobMarshal, gobUnmarshal),
		encoderStack("MessagePack", msgpack.Marshal, msgpack.Unmarshal),
		encoderStack("CBOR", cbor.Marshal, cbor.Unmarshal),
		encoderStack("DynamoDB `attributevalue`", dynamoMarshal, dynamoUnmarshal),
		{name: "go-cmp", try: func(s subject) error {
			a, again, b := s.record("", s.a), s.record("", s.a), s.record("", s.b)
			if cmp.Diff(a, again) != "" || cmp.Diff(a, b) == "" {
				return silent("Diff is wrong")
			}
			return nil
		}},
	}
}

func withServer(st stack, server string) stack {
	st.server = server
	return st
}
