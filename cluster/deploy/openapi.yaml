openapi: 3.0.3
info:
  title: idkitd
  version: "1"
  description: >-
    Unique IDs over HTTP. Every request is safe to repeat: a lost answer leaves a gap,
    never a duplicate. Answers may gain members. A wrong method gets 405 and an unknown
    path 404, both as problem documents.
  license: {name: MIT}
servers:
  - url: http://127.0.0.1:8080
security:
  - bearer: []
  - {}

paths:
  /v1/ids:generate:
    post:
      operationId: generate
      summary: Make IDs
      description: An empty body asks for one ID from the default generator.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                count: {type: integer, minimum: 1, maximum: 100000, default: 1}
                generator: {$ref: "#/components/schemas/Generator"}
                numbers: {$ref: "#/components/schemas/Numbers"}
            example: {count: 100}
      responses:
        "200":
          description: The IDs, in the order in which they were made.
          content:
            application/json:
              schema:
                type: object
                required: [ids, issued_at_ms]
                properties:
                  ids:
                    type: array
                    minItems: 1
                    items:
                      oneOf:
                        - {type: string}
                        - {type: integer, format: int64}
                  issued_at_ms:
                    type: integer
                    format: int64
                    description: The replica's clock when it answered, in Unix milliseconds.
            text/plain:
              schema: {type: string, description: One ID a line.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/Timeout"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/ids:reserve-range:
    post:
      operationId: reserveRange
      summary: Reserve consecutive integers
      description: >-
        Every integer from start to end, both included, belongs to the caller alone, for
        good. A segment counter gives one range. A Snowflake whose lowest field is its
        sequence gives a list of them.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                count: {type: integer, format: int64, minimum: 1, default: 1}
                generator: {$ref: "#/components/schemas/Generator"}
                numbers: {$ref: "#/components/schemas/Numbers"}
            example: {count: 1000000}
      responses:
        "200":
          description: One range or a list, which holds exactly count integers.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required: [start, end, ttl_ms]
                    properties:
                      start: {$ref: "#/components/schemas/Integer"}
                      end: {$ref: "#/components/schemas/Integer"}
                      ttl_ms: {$ref: "#/components/schemas/TTL"}
                  - type: object
                    required: [ranges, ttl_ms]
                    properties:
                      ranges:
                        type: array
                        minItems: 1
                        items:
                          type: object
                          required: [start, end]
                          properties:
                            start: {$ref: "#/components/schemas/Integer"}
                            end: {$ref: "#/components/schemas/Integer"}
                      ttl_ms: {$ref: "#/components/schemas/TTL"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/Timeout"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/ids/{id}:
    get:
      operationId: inspect
      summary: Read an ID
      description: It does not say whether the ID was ever issued.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - name: generator
          in: query
          description: Read it only as an ID of this public generator.
          schema: {type: string}
        - name: format
          in: query
          description: Read it only by this spec. It cannot go with generator.
          schema: {type: string}
      responses:
        "200":
          description: Every reading, the most plausible first.
          content:
            application/json:
              schema:
                type: object
                required: [input, readings]
                properties:
                  input: {type: string}
                  suggestion: {type: string, description: "The input, if its O, I and L are slips for 0 and 1."}
                  readings:
                    type: array
                    minItems: 1
                    items: {$ref: "#/components/schemas/Reading"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/Busy"}

  /api/segment/get/{key}:
    parameters:
      - {name: key, in: path, required: true, description: The counter's tag., schema: {type: string}}
    get:
      operationId: leafSegment
      summary: One ID from a segment counter, for Leaf's clients
      responses: &leafResponses
        "200":
          description: A decimal number with no line end.
          content:
            text/plain:
              schema: {type: string, pattern: "^[0-9]+$"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: leafSegmentByPost
      summary: The same as GET
      responses: *leafResponses

  /api/snowflake/get/{key}:
    parameters:
      - {name: key, in: path, required: true, description: Not used., schema: {type: string}}
    get:
      operationId: leafSnowflake
      summary: One ID from the generator named snowflake, for Leaf's clients
      responses: *leafResponses
    post:
      operationId: leafSnowflakeByPost
      summary: The same as GET
      responses: *leafResponses

  /healthz:
    get:
      operationId: health
      summary: Whether the process answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/OK"}

  /readyz:
    get:
      operationId: readiness
      summary: Whether the replica can issue IDs
      security: []
      responses:
        "200": {$ref: "#/components/responses/OK"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /openapi.yaml:
    get:
      operationId: description
      summary: This file
      security: []
      responses:
        "200":
          description: The OpenAPI description of the running version.
          content:
            application/yaml:
              schema: {type: object}

  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: Needed if the server has a token file.}

  schemas:
    Generator:
      type: string
      description: A generator's name. The default is set on the server.
    Numbers:
      type: boolean
      default: false
      description: Write 64-bit IDs as JSON numbers, which JavaScript rounds above 2^53.
    Integer:
      oneOf:
        - {type: string, pattern: "^[0-9]+$"}
        - {type: integer, format: int64}
    TTL:
      type: integer
      format: int64
      description: Advice on how long the range stays fresh, in milliseconds. It never expires.
    Reading:
      type: object
      required: [format, text, hex, plausible, fields]
      properties:
        format: {type: string}
        generator: {type: string, description: The generator in whose spec it was read.}
        text: {type: string}
        hex: {type: string}
        unix_ms: {type: integer, format: int64}
        time: {type: string, description: RFC 3339 in UTC; the year may have more than four digits.}
        plausible: {type: boolean}
        fields:
          type: object
          additionalProperties:
            oneOf:
              - {type: string}
              - {type: integer}
    Problem:
      type: object
      description: RFC 9457. Act on status; detail is for people.
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}

  responses:
    OK:
      description: It is so.
      content:
        text/plain:
          schema: {type: string}
    BadRequest:
      description: The request is malformed, or asks for more than a limit allows.
      content: &problem
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unauthorized:
      description: The token is missing or wrong.
      headers:
        WWW-Authenticate: {required: true, schema: {type: string}}
      content: *problem
    Forbidden:
      description: The server has no tokens, and the request seems to come from a web page.
      content: *problem
    NotFound:
      description: There is no such generator or tag.
      content: *problem
    Timeout:
      description: The body came too slowly.
      content: *problem
    TooLarge:
      description: The body is too long.
      content: *problem
    Busy:
      description: The replica has too much work. Try again, here or on another.
      headers: &retryAfter
        Retry-After: {required: true, description: Seconds., schema: {type: integer}}
      content: *problem
    Unavailable:
      description: The replica cannot issue these IDs now. Try again, here or on another.
      headers: *retryAfter
      content: *problem
