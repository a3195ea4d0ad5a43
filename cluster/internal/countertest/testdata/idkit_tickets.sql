-- The even one of two ticket servers as the first release leaves it. Never edit it.
CREATE TABLE idkit_tickets (
  tag varchar(128) NOT NULL PRIMARY KEY,
  first_id bigint NOT NULL,
  step bigint NOT NULL,
  last_id bigint NOT NULL
);
INSERT INTO idkit_tickets (tag, first_id, step, last_id) VALUES ('photos', 1002, 2, 72157623227190424);
