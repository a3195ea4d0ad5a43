-- One hash holds everything, so that a deletion, an eviction or a move to another
-- shard takes all of it or none. Its fields, whose names and forms must never change:
--
--   NAMESPACE/KEY  an entry: "VERSION HELD_UNTIL_MS WRITE_TOKEN DATA"
--   generation     drawn when the hash is created
--   revision       the number of writes
--
-- ARGV is an operation, a random token, 1 for a client of a Cluster, and the
-- operation's arguments.
local hash, operation, token, clustered = KEYS[1], ARGV[1], ARGV[2], ARGV[3] == '1'

local info, time = redis.pcall('INFO'), redis.pcall('TIME')
for command, reply in pairs({INFO = info, TIME = time}) do
	if type(reply) == 'table' and reply.err then
		return redis.error_reply('UNSUPPORTED a script cannot call ' .. command .. ': ' .. reply.err)
	end
end
local function fact(name)
	return string.match(info, '\n' .. name .. ':([^\r]+)') or ''
end

if fact('run_id') == '' or fact('master_replid') == '' then
	return redis.error_reply('UNSUPPORTED INFO shows no run_id or no master_replid')
end
-- go-redis drops its connection after an error that starts with READONLY.
if fact('role') ~= 'master' then
	return redis.error_reply('READONLY the server is a replica')
end
-- The volatile policies evict only keys that expire, and this one never does.
local policy = fact('maxmemory_policy')
if policy ~= 'noeviction' and not string.find(policy, '^volatile%-') then
	return redis.error_reply('EVICTION the maxmemory-policy "' .. policy .. '" could drop the marks')
end
-- Only a client of the whole Cluster can tell that this primary has been replaced.
if fact('cluster_enabled') == '1' and not clustered then
	return redis.error_reply('CLUSTERED the server is part of a Cluster')
end

local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- run_id changes with a restart, master_replid with a promotion, and the generation
-- when the hash is lost.
local function lineage()
	local generation = redis.call('HGET', hash, 'generation')
	if not generation then
		generation = token
		redis.call('HSET', hash, 'generation', generation)
	end
	return fact('run_id') .. '/' .. fact('master_replid') .. '/' .. generation
end

-- read returns the lineage, the revision, the time, 1 if the server logs its writes to
-- disk, and then fields and their values.
local function read(prefix, key)
	local reply = {lineage(), redis.call('HGET', hash, 'revision') or '0', string.format('%d', now), fact('aof_enabled')}
	local fields = key == '' and redis.call('HGETALL', hash) or {prefix .. key, redis.call('HGET', hash, prefix .. key)}
	for i = 1, #fields, 2 do
		if fields[i + 1] and string.sub(fields[i], 1, #prefix) == prefix then
			table.insert(reply, fields[i])
			table.insert(reply, fields[i + 1])
		end
	end
	return reply
end

-- write returns nothing after a conflict. Otherwise it returns the server's run_id
-- and, in a Cluster, its name there and the hash's slot.
local function write(field, version, previous, hold, data)
	local reply = {fact('run_id')}
	if clustered then
		reply = {reply[1], redis.call('CLUSTER', 'MYID'), tostring(redis.call('CLUSTER', 'KEYSLOT', hash))}
	end
	local current, writer, stored = string.match(redis.call('HGET', hash, field) or '0 0 none ', '^(%d+) %d+ (%S+) (.*)')
	if writer == token then
		return reply -- go-redis has sent this write again, after a lost reply
	end
	if (current or '1') ~= version or previous ~= '' and previous ~= stored then
		return {}
	end
	local heldUntil = hold == '0' and 0 or now + hold
	redis.call('HSET', hash, field, string.format('%d %d %s ', version + 1, heldUntil, token) .. data)
	redis.call('HINCRBY', hash, 'revision', 1)
	return reply
end

if operation == 'read' then
	return read(ARGV[4], ARGV[5])
end
return write(unpack(ARGV, 4))
