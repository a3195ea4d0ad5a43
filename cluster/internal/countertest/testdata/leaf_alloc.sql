-- A segment table as the first release creates it, less each dialect's options. Never edit it.
CREATE TABLE leaf_alloc (
  biz_tag varchar(128) NOT NULL PRIMARY KEY,
  max_id bigint NOT NULL DEFAULT 1,
  step integer NOT NULL,
  description varchar(256),
  update_time timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO leaf_alloc (biz_tag, max_id, step) VALUES ('orders', 9007199254740993, 1000);
