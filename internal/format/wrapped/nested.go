package wrapped

import (
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// Existing XML, YAML and TOML files may hold a wrapper as a struct with a field ID. The
// functions here read that form as well as the ID's text.

// otherField is the error for a field beside ID. A struct that embeds a wrapper inherits the
// wrapper's methods, and would otherwise lose its own fields with no error.
func otherField(name string) error {
	return fmt.Errorf("idkit: a wrapper has no field %q; if a struct embeds the wrapper, give it a field name", name)
}

// UnmarshalXML reads an element.
func UnmarshalXML[T ID](id *T, d *xml.Decoder, start xml.StartElement) error {
	element := struct {
		ID     T
		Text   string     `xml:",chardata"`
		Others []xml.Name `xml:",any"`
	}{ID: *id}
	if err := d.DecodeElement(&element, &start); err != nil {
		return err
	}
	if len(element.Others) > 0 {
		return otherField(element.Others[0].Local)
	}
	if text := strings.TrimSpace(element.Text); text != "" {
		return UnmarshalText(id, []byte(text))
	}
	*id = element.ID
	return nil
}

// UnmarshalYAML reads a scalar or a mapping.
func UnmarshalYAML[T ID](id *T, decode func(any) error) error {
	var fields map[string]any
	if decode(&fields) != nil && fields == nil { // not a mapping
		return decode(id)
	}
	for key := range fields {
		if key != "id" {
			return otherField(key)
		}
	}
	mapping := struct{ ID T }{*id}
	if err := decode(&mapping); err != nil {
		return err
	}
	*id = mapping.ID
	return nil
}

// UnmarshalTOML reads a string, an integer or a table.
func UnmarshalTOML[T ID](id *T, value any) error {
	switch value := value.(type) {
	case string:
		return UnmarshalText(id, []byte(value))
	case int64:
		return UnmarshalText(id, strconv.AppendInt(nil, value, 10))
	case map[string]any:
		for key, inner := range value {
			if !strings.EqualFold(key, "ID") {
				return otherField(key)
			}
			if err := UnmarshalTOML(id, inner); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("idkit: want a TOML string or a table with the key ID, not a %T", value)
}
