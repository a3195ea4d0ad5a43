package storeurl

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// errMalformed is returned in place of a parser's error, which would quote the password.
var errMalformed = errors.New("the store's URL or one of its options is malformed; in a password, percent-encode all but letters and digits")

// An address is a URL that may list several hosts, which net/url does not allow.
type address struct {
	user, password string
	hosts          []string
	path           string
	query          url.Values
}

// parseAddress reads what follows the scheme and its colon.
func parseAddress(text string) (address, error) {
	text, ok := strings.CutPrefix(text, "//")
	authority, tail := text, ""
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		authority, tail = text[:end], text[end:]
	}
	hosts := authority[strings.LastIndexByte(authority, '@')+1:]
	u, err := url.Parse("//" + strings.TrimSuffix(authority, hosts) + "host" + tail)
	// If a password has an unescaped / or ?, the part before it would pass for a host, and be
	// logged.
	if !ok || err != nil || u.Fragment != "" || strings.Contains(tail, "@") {
		return address{}, errMalformed
	}
	a := address{user: u.User.Username(), hosts: strings.Split(hosts, ","), path: u.Path}
	a.password, _ = u.User.Password()
	if a.query, err = url.ParseQuery(u.RawQuery); err != nil {
		return address{}, errMalformed
	}
	for _, host := range a.hosts {
		if _, err := url.Parse("//" + host); err != nil {
			return address{}, errMalformed
		}
	}
	return a, nil
}

// checkOptions refuses any option but those given.
func (a address) checkOptions(options ...string) error {
	for key := range a.query {
		if !slices.Contains(options, key) {
			return fmt.Errorf("the store's URL has an unknown option; it takes %s", strings.Join(options, ", "))
		}
	}
	return nil
}
