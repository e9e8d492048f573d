-- A worker's process claims a chunk, renews its lease, and commits. Only the lease's token may
-- do the last two, so a process that was frozen or cut off cannot count a row a second time.

-- A job that keeps no rows still keeps this many for `retry`.
local MOST_RETRYABLE_ROWS = 1000000

local function own_lease(request)
  local lease = lease_of(request.holder)
  return lease and lease.token == request.token and lease
end

-- The job's earliest chunk. A sweep's ranges are cut only now, so its size costs nothing.
local function next_chunk(job)
  local first = call('ZPOPMIN', job_key(job, 'queue'))
  if first[1] then return first[1], tonumber(first[2]) end
  local uncut = number(job, 'uncut')
  if uncut == 0 then return end
  local row = number(job, 'total') - uncut
  call('HSET', job_key(job), 'uncut', math.max(0, uncut - number(job, 'chunk_rows')))
  return name_chunk(job, math.floor(row / number(job, 'page_rows'))), row
end

local function claim(request)
  release(request.holder, 0) -- The reply to its last claim may have been lost.
  local job, chunk, row
  while not chunk do
    job = call('ZPOPMIN', key('turns'))[1]
    if not job then
      call('DEL', key('bell:worker'))
      return false
    end
    chunk, row = next_chunk(job)
  end
  if has_work_to_claim(job) then call('ZADD', key('turns'), now, job) end

  local lease = {job = job, chunk = chunk, row = row, token = request.token}
  call('HSET', key('held'), request.holder, cmsgpack.pack(lease))
  call('ZADD', key('leases'), now + request.lease, request.holder)
  call('ZADD', job_key(job, 'running'), row, request.holder)
  return {
    job = job,
    row = row,
    spec = field(job, 'spec'),
    total = number(job, 'total'),
    strikes = strikes_of(job, chunk),
  }, {call('HGET', job_key(job, 'chunks'), chunk)}
end

-- Returns whether the chunk is still wanted. Most calls only ask, and write nothing.
local function renew(request)
  local lease = own_lease(request)
  if not lease then return false end
  if call('ZSCORE', key('leases'), request.holder) - now < 0.9 * request.lease then
    call('ZADD', key('leases'), now + request.lease, request.holder)
  end
  return not field(lease.job, 'stopped')
end

local function read_search(request)
  return {
    state = call('HGET', job_key(request.job, 'searches'), request.row),
    cores = tonumber(call('HGET', key('service'), 'cores')) or 1,
  }
end

-- Running parts lose their leases too, so none can reach a later search of the same row.
local function end_search(job, row)
  call('HDEL', job_key(job, 'searches'), row)
  for _, waiting in ipairs({job_key(job, 'queue'), job_key(job, 'aside')}) do
    for _, chunk in ipairs(call('ZRANGE', waiting, row, row, 'BYSCORE')) do
      call('ZREM', waiting, chunk)
      discard(job, chunk)
    end
  end
  for _, holder in ipairs(call('ZRANGE', job_key(job, 'running'), row, row, 'BYSCORE')) do
    discard(job, lease_of(holder).chunk)
    end_lease(holder, job)
  end
end

local function store(job, page, answered)
  local piece, retryable = page .. ':', answered.retryable
  if field(job, 'keeps_rows') then
    call('HINCRBY', job_key(job, 'pages'), page .. ':filled', answered.rows)
    piece = piece .. call('HINCRBY', job_key(job, 'pages'), page .. ':pieces', 1)
    if answered.final then call('HSET', job_key(job, 'final'), piece, ARGV[answered.final]) end
  else
    piece = piece .. call('HINCRBY', job_key(job), 'sequence', 1)
    retryable = number(job, 'retryable_rows') < MOST_RETRYABLE_ROWS and retryable
  end
  if retryable then
    call('HSET', job_key(job, 'retryable'), piece, ARGV[retryable])
    call('HINCRBY', job_key(job), 'retryable_rows', answered.retryable_rows)
  end
  call('RPUSH', job_key(job, 'inbox'), answered.statistics)
  call('SADD', key('uncollected'), job)
  -- Only a job's last commit is urgent. The others are cheaper to collect many at a time.
  if call('HINCRBY', job_key(job), 'open', -answered.rows) == 0 then ring('collector', 1) end
end

-- Stores what is answered and enqueues the rest, or does neither.
local function commit(request)
  local lease = own_lease(request)
  if not lease then return 'lost' end
  local job, page, search = lease.job, page_of(lease.chunk), request.search
  if search and call('HGET', job_key(job, 'searches'), search.row) ~= search.before then
    return 'conflict'
  end

  end_lease(request.holder, job)
  discard(job, lease.chunk)
  if search and search.after then
    call('HSET', job_key(job, 'searches'), search.row, search.after)
  elseif search then
    end_search(job, search.row)
  end
  if request.answered then store(job, page, request.answered) end
  enqueue(job, page, request.chunks)
  if has(job, 'aside') then call_collector(job) end -- This may be all that the job can do.
  return 'committed'
end

local function hand_back(request)
  release(request.holder, request.strikes, request.cause)
end

local function refuse(request)
  stop(request.job, 'failed', request.message)
  release(request.holder, 0)
end

local function set_aside(request)
  local lease = own_lease(request)
  if not lease then return end
  end_lease(request.holder, lease.job)
  call('HDEL', job_key(lease.job, 'strikes'), lease.chunk)
  call('ZADD', job_key(lease.job, 'aside'), lease.row, lease.chunk)
  call('HSET', job_key(lease.job), 'aside_message', request.message)
  call_collector(lease.job)
end

local function explain(request)
  if exists(request.job) then
    call('HSET', job_key(request.job), 'delay', request.state, 'delay_message', request.message,
      'delay_until', now + request.seconds)
  end
end

-- Returns how many of Celery's messages are waiting.
local function report(request)
  request.report.seen = now
  call('HSET', key('reports'), request.report.name, cmsgpack.pack(request.report))
  call('ZADD', key('workers'), now + request.lease, request.report.name)
  return call('LLEN', request.messages)
end

local function release_all(request)
  for _, holder in ipairs(call('HKEYS', key('held'))) do
    if string.match(holder, '^(.*)/') == request.worker then
      release(holder, request.strikes, request.cause)
    end
  end
end

local function leave(request)
  call('ZREM', key('workers'), request.worker)
  call('HDEL', key('reports'), request.worker)
end
