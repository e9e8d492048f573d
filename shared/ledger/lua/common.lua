-- The ledger's keys, each after PREFIX, and the steps that several roles share.
--
--   format             string  version of this layout
--   jobs               zset    job -> time of submission
--   transient          zset    job -> time at which it is deleted
--   turns              zset    job with work to claim -> time since which it has waited
--   uncollected        set     jobs that the collector has to look at
--   leases             zset    holder (a worker's process) -> end of its lease
--   held               hash    holder -> {job, chunk, row, token}
--   producers          zset    unsealed job -> time at which its producer counts as gone
--   workers            zset    name -> time at which it counts as gone; so too `collectors`
--   reports            hash    worker -> what it last said of itself
--   service            hash    the collector's last round, and the cores it saw
--   bell:ROLE          list    what idle workers, or collectors, block on
--   job:ID             hash    its specification, counters, state and statistics
--   job:ID:queue       zset    chunk -> its first row. A chunk is named SEQUENCE:PAGE.
--   job:ID:running     zset    holder -> first row of its chunk
--   job:ID:aside       zset    chunk that no worker could run -> its first row
--   job:ID:chunks      hash    chunk -> its encoding; a sweep's ranges need none
--   job:ID:strikes     hash    chunk -> {count, cause} of the crashes under it
--   job:ID:searches    hash    row -> state of its split search
--   job:ID:inbox       list    statistics of commits, until the collector adds them up
--   job:ID:pages       hash    PAGE -> header, PAGE:filled -> rows, PAGE:pieces -> count
--   job:ID:final       hash    PAGE:N -> answered rows
--   job:ID:retryable   hash    PAGE:N -> rows that ended as `limit` or `failed`
--
-- An unanswered row is always in exactly one chunk (or one search, or the uncut rest of a
-- sweep), and a chunk is queued, held or set aside. No key has a time to live, so no
-- `volatile` eviction policy can touch one.

local call = redis.call
local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6

local MOST_RINGS = 256

local function key(name)
  return PREFIX .. name
end

local function job_key(job, part)
  return PREFIX .. 'job:' .. job .. (part and ':' .. part or '')
end

local function field(job, name)
  return call('HGET', job_key(job), name)
end

local function number(job, name)
  return tonumber(field(job, name)) or 0
end

local function exists(job)
  return call('EXISTS', job_key(job)) == 1
end

local function has(job, part)
  return call('EXISTS', job_key(job, part)) == 1
end

local function has_work_to_claim(job)
  return has(job, 'queue') or number(job, 'uncut') > 0
end

local function page_of(chunk)
  return string.match(chunk, ':(%d+)')
end

local function alive(role)
  return call('ZRANGE', key(role), now, '+inf', 'BYSCORE')
end

local function ring(role, most)
  if call('LLEN', key('bell:' .. role)) < most then
    call('RPUSH', key('bell:' .. role), '')
  end
end

local function call_collector(job)
  call('SADD', key('uncollected'), job)
  ring('collector', 1)
end

-- Let the job take turns, and wake whoever can start on it.
local function offer(job)
  if not field(job, 'stopped') then
    call('ZADD', key('turns'), 'NX', now, job)
    ring('worker', MOST_RINGS)
    ring('collector', 1)
  end
end

-- Names sort in the order of their making, which breaks ties between equal first rows.
local function name_chunk(job, page)
  return string.format('%012x:%d', call('HINCRBY', job_key(job), 'sequence', 1), page)
end

local function enqueue(job, page, chunks)
  for _, chunk in ipairs(chunks) do
    local name = name_chunk(job, page)
    call('HSET', job_key(job, 'chunks'), name, ARGV[chunk.encoded])
    call('ZADD', job_key(job, 'queue'), chunk.row, name)
    offer(job)
  end
end

local function discard(job, chunk)
  call('HDEL', job_key(job, 'chunks'), chunk)
  call('HDEL', job_key(job, 'strikes'), chunk)
end

local function lease_of(holder)
  local lease = call('HGET', key('held'), holder)
  return lease and cmsgpack.unpack(lease)
end

local function end_lease(holder, job)
  call('HDEL', key('held'), holder)
  call('ZREM', key('leases'), holder)
  call('ZREM', job_key(job, 'running'), holder)
end

local function strikes_of(job, chunk)
  local strikes = call('HGET', job_key(job, 'strikes'), chunk)
  return strikes and cmsgpack.unpack(strikes) or {count = 0, cause = ''}
end

-- Put the holder's chunk, if it has one, back into the queue.
local function release(holder, strikes, cause)
  local lease = lease_of(holder)
  if not lease then return end
  end_lease(holder, lease.job)
  if strikes > 0 then
    local count = strikes_of(lease.job, lease.chunk).count + strikes
    local record = cmsgpack.pack({count = count, cause = cause})
    call('HSET', job_key(lease.job, 'strikes'), lease.chunk, record)
  end
  call('ZADD', job_key(lease.job, 'queue'), lease.row, lease.chunk)
  offer(lease.job)
end

local function stop_clock(job)
  local started = field(job, 'started')
  if started then
    call('HINCRBYFLOAT', job_key(job), 'seconds', now - started)
    call('HDEL', job_key(job), 'started')
  end
end

-- Running chunks learn of it when they next renew, and commit what they have.
local function stop(job, state, message)
  if exists(job) and not field(job, 'done') and not field(job, 'stopped') then
    call('HSET', job_key(job), 'stopped', state, 'message', message)
    call('ZREM', key('turns'), job)
    stop_clock(job)
  end
end

local function delete(job)
  for _, holder in ipairs(call('ZRANGE', job_key(job, 'running'), 0, -1)) do
    end_lease(holder, job)
  end
  for _, index in ipairs({'jobs', 'transient', 'turns', 'producers'}) do
    call('ZREM', key(index), job)
  end
  call('SREM', key('uncollected'), job)
  local parts = {
    'queue', 'aside', 'chunks', 'strikes', 'searches', 'inbox', 'pages', 'final', 'retryable',
  }
  for _, part in ipairs(parts) do
    call('UNLINK', job_key(job, part))
  end
  return call('UNLINK', job_key(job)) == 1
end

local function queued_chunks()
  local chunks = 0
  for _, job in ipairs(call('ZRANGE', key('turns'), 0, -1)) do
    local uncut = math.ceil(number(job, 'uncut') / math.max(1, number(job, 'chunk_rows')))
    chunks = chunks + call('ZCARD', job_key(job, 'queue')) + uncut
  end
  return chunks
end

local function reports()
  local found = {}
  for _, name in ipairs(alive('workers')) do
    found[#found + 1] = cmsgpack.unpack(call('HGET', key('reports'), name))
  end
  return found
end

local function cores()
  local sum = 0
  for _, report in ipairs(reports()) do
    sum = sum + report.cores
  end
  return sum
end
