#!/bin/sh
# A conformance driver for PostgreSQL. It uses the server that psql's variables name,
# such as PGHOST, and cannot set that server's clock:
#   sh driver.sh setup && idkit check --driver 'sh driver.sh'
# It answers each line of JSON on standard input with one on standard output.
session() { PGTZ=${TZ:-UTC} "${PSQL:-psql}" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1; }

if [ "${1:-}" = setup ]; then
	session <<'END_OF_SETUP'
SET search_path = public, pg_catalog;
{{setup}};
END_OF_SETUP
	exit
fi

{
	# Each such session has the same seed in random().
	[ -z "${IDKIT_TWIN:-}" ] || echo 'SET seed = 0.5;'
	cat <<'END_OF_FUNCTIONS'
-- The built-in functions come last, so that one's own uuidv7() is the one that is judged.
DO $driver$ BEGIN
	PERFORM set_config('search_path', string_agg(quote_ident(nspname), ', ' ORDER BY oid) || ', pg_catalog', false)
	FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$';
END $driver$;
SET standard_conforming_strings = on;
SET client_encoding = 'UTF8';
CREATE FUNCTION pg_temp.next() RETURNS text LANGUAGE sql AS $driver$ SELECT ({{next}})::text $driver$;
CREATE FUNCTION pg_temp.parse(text text) RETURNS text LANGUAGE sql AS $driver$ SELECT ({{parse}})::text $driver$;
CREATE FUNCTION pg_temp.answer(request json) RETURNS json LANGUAGE plpgsql AS $driver$
DECLARE
	ids text[] := '{}';
	value text;
BEGIN
	CASE request->>'op'
	WHEN 'hello' THEN
		RETURN json_build_object('ops', CASE WHEN to_regprocedure('pg_temp.parse(text)') IS NULL
			THEN ARRAY['generate', 'versions'] ELSE ARRAY['generate', 'versions', 'parse'] END);
	WHEN 'versions' THEN
		RETURN json_build_object('versions', ARRAY(SELECT extname || ' ' || extversion FROM pg_extension WHERE extname <> 'plpgsql')
			|| ('PostgreSQL ' || current_setting('server_version')));
	WHEN 'generate' THEN
		FOR i IN 1..(request->>'count')::int LOOP
			ids[i] := pg_temp.next();
		END LOOP;
		RETURN json_build_object('ids', ids);
	WHEN 'parse' THEN
		value := pg_temp.parse(request->>'text');
		IF value IS NULL OR value = 'false' THEN
			RAISE 'gives %', value;
		END IF;
		RETURN json_build_object('text', CASE value WHEN 'true' THEN request->>'text' ELSE value END);
	END CASE;
EXCEPTION WHEN OTHERS THEN
	RETURN json_build_object('ids', ids, 'error', SQLERRM);
END $driver$;
END_OF_FUNCTIONS
	# Each request becomes a string literal in one statement.
	sed -u "s/'/''/g; s/.*/SELECT pg_temp.answer('&');/"
} | { session || kill $$; } # or a failed session would leave this script waiting for input
