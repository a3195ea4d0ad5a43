#!/bin/sh
# A conformance driver for PostgreSQL. It uses the server that psql's variables name,
# such as PGHOST, and cannot set that server's clock:
#   sh driver.sh setup && idkit check --driver 'sh driver.sh'
# It answers each line of JSON on standard input with one on standard output.
session() { "${PSQL:-psql}" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1; }

if [ "${1:-}" = setup ]; then
	session <<'END_OF_SETUP'
{{setup}};
END_OF_SETUP
	exit
fi

{
	cat <<'END_OF_FUNCTIONS'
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
			THEN ARRAY['generate'] ELSE ARRAY['generate', 'parse'] END);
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
