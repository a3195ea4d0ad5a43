package sqldb

// IsDenied reports whether the server refused a statement for lack of a privilege, or
// under a policy of row-level security.
func IsDenied(err error) bool { return sqlState(err) == "42501" || mentions(err, "Error 1142") }
