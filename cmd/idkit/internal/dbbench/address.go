package dbbench

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/idkit/idkit/internal/sqldb"
)

// An Address says how to start a database's own client. A password is only in env,
// because every user of a machine can read a command line.
type Address struct {
	dialect  sqldb.Dialect
	programs []string // the first that is on PATH is used
	args     []string
	env      []string
	shown    string
}

// String returns the URL without its password and parameters.
func (a Address) String() string { return a.shown }

// ParseAddress reads a postgres:// or mysql:// URL. Its errors never quote the URL.
func ParseAddress(text string) (Address, error) {
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(text), "://")
	dialect, err := sqldb.ParseDialect(scheme)
	if !isURL || err != nil || dialect == sqldb.SQLite {
		return Address{}, errors.New("want postgres://USER@HOST/DATABASE or mysql://USER@HOST/DATABASE")
	}
	u, password, ok := parseURL(dialect, rest)
	if !ok {
		return Address{}, fmt.Errorf("want %v://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # @ or %% in a part percent-encoded", dialect)
	}
	var parameters []string
	for parameter := range strings.FieldsFuncSeq(u.RawQuery, func(r rune) bool { return r == '&' }) {
		switch key, value, err := cutParameter(parameter); {
		case err != nil:
			return Address{}, err
		case strings.EqualFold(key, "password"):
			password = value
		case secretParameter.MatchString(key):
			return Address{}, fmt.Errorf("the parameter %q would show on the client's command line; put it in the client's own configuration", key)
		default:
			parameters = append(parameters, parameter)
		}
	}
	u.RawQuery = ""
	// URL.String would leave out the slashes before an empty host.
	shown := u.Scheme + "://" + strings.TrimPrefix(strings.TrimPrefix(u.String(), u.Scheme+":"), "//")
	public, _ := url.PathUnescape(shown + "?" + strings.Join(parameters, "&")) // each part has been decoded before
	if strayPassword.MatchString(public) {
		return Address{}, errors.New("a password is inside another part of the URL; start the parameters with ? and join them with &")
	}
	if dialect == sqldb.Postgres {
		return postgresAddress(shown, password, parameters), nil
	}
	return mysqlAddress(u, shown, password, parameters)
}

var (
	secretParameter = regexp.MustCompile(`(?i)passw|pass$|pwd|secret|_key$`)
	strayPassword   = regexp.MustCompile(`(?i)(passw[a-z]*|pwd) *=`)
)

// parseURL reads what follows :// and returns the password apart from the URL. It cuts out
// the password itself because url.Parse refuses characters, such as ^ and {, that psql takes.
func parseURL(dialect sqldb.Dialect, rest string) (u *url.URL, password string, ok bool) {
	at := strings.LastIndex(rest, "@")
	login := rest[:max(at, 0)]
	user, password, _ := strings.Cut(login, ":")
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	u, err := url.Parse(dialect.String() + "://" + rest[at+1:])
	// With / or ? before the @, it is unclear which part is the password. A colon in the
	// user's name means that the name and the password were percent-encoded as one.
	if errors.Join(userErr, passwordErr, err) != nil || strings.ContainsAny(login, "/?") || strings.Contains(rest, "#") || strings.Contains(user, ":") {
		return nil, "", false
	}
	if user != "" {
		u.User = url.User(user)
	}
	return u, password, true
}

// cutParameter decodes as libpq does, for which + is not a space.
func cutParameter(parameter string) (key, value string, err error) {
	key, value, found := strings.Cut(parameter, "=")
	key, keyErr := url.PathUnescape(key)
	value, valueErr := url.PathUnescape(value)
	if !found || keyErr != nil || valueErr != nil {
		return "", "", errors.New("want each parameter as NAME=VALUE, with any & or % in it percent-encoded")
	}
	return key, value, nil
}

func postgresAddress(shown, password string, parameters []string) Address {
	a := Address{dialect: sqldb.Postgres, programs: []string{"psql"}, shown: shown, args: []string{
		"--no-psqlrc", "--no-password", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1",
		"--dbname=" + strings.TrimSuffix(shown+"?"+strings.Join(parameters, "&"), "?"),
	}}
	if os.Getenv("PGCONNECT_TIMEOUT") == "" {
		a.env = append(a.env, "PGCONNECT_TIMEOUT=10")
	}
	if password != "" {
		a.env = append(a.env, "PGPASSWORD="+password)
	}
	return a
}

func mysqlAddress(u *url.URL, shown, password string, parameters []string) (Address, error) {
	a := Address{dialect: sqldb.MySQL, programs: []string{"mysql", "mariadb"}, shown: shown}
	database := strings.TrimPrefix(u.Path, "/")
	if database == "" {
		return Address{}, errors.New("the URL names no database")
	}
	if password != "" {
		// A password in an option file would win over the environment's.
		a.args, a.env = []string{"--no-defaults"}, []string{"MYSQL_PWD=" + password}
	}
	a.args = append(a.args, "--batch", "--unbuffered", "--skip-column-names", "--skip-table", "--skip-force", "--skip-reconnect",
		"--connect-timeout=10", "--init-command=SET autocommit=1", "--database="+database)
	if u.User.Username() != "" {
		a.args = append(a.args, "--user="+u.User.Username())
	}
	if u.Hostname() != "" {
		// For localhost the client would ignore the port and use a socket, perhaps another server's.
		a.args = append(a.args, "--protocol=tcp", "--host="+u.Hostname())
	}
	if u.Port() != "" {
		a.args = append(a.args, "--port="+u.Port())
	}
	for _, parameter := range parameters {
		key, value, _ := cutParameter(parameter)
		if !strings.HasPrefix(key, "ssl") && (key != "socket" || u.Host != "") {
			return Address{}, fmt.Errorf("unknown parameter %q: want one of the client's ssl options, or socket in place of a host", key)
		}
		a.args = append(a.args, "--"+key+"="+value)
	}
	return a, nil
}
