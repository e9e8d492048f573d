-- The collector's rounds. Any number of collectors may make them at once.

local MOST_COMMITS_AT_ONCE = 1000

local function expired(index)
  return call('ZRANGE', key(index), '-inf', now, 'BYSCORE')
end

-- After a gap in the rounds Redis may have been away, when nobody could renew anything.
local function forgive_outage(lease)
  for _, index in ipairs({'leases', 'producers'}) do
    for _, name in ipairs(call('ZRANGE', key(index), 0, -1)) do
      call('ZADD', key(index), 'GT', now + lease, name)
    end
  end
end

local function patrol(request)
  local last_round = tonumber(call('HGET', key('service'), 'round')) or 0
  if now - last_round > request.lease / 2 then forgive_outage(request.lease) end
  call('ZREMRANGEBYSCORE', key('collectors'), '-inf', now)
  call('ZADD', key('collectors'), now + request.lease, request.collector)

  for _, holder in ipairs(expired('leases')) do
    release(holder, request.strikes, request.cause)
  end
  for _, worker in ipairs(expired('workers')) do
    call('ZREM', key('workers'), worker)
    call('HDEL', key('reports'), worker)
  end
  for _, job in ipairs(expired('transient')) do
    delete(job)
  end
  call('HSET', key('service'), 'round', now, 'cores', cores())
end

local function survey(request)
  local running = call('ZCARD', key('leases'))
  local idle_cores = (tonumber(call('HGET', key('service'), 'cores')) or 0) - running
  return {
    running = running,
    uncollected = call('SMEMBERS', key('uncollected')),
    -- One is always on offer, for a worker that has only just come.
    messages = math.min(queued_chunks(), math.max(1, idle_cores)) - call('LLEN', request.messages),
  }
end

local function read_inbox(request)
  local job = request.job
  return {
    now = now,
    tally = field(job, 'tally'),
    version = number(job, 'version'),
    commits = call('LRANGE', job_key(job, 'inbox'), 0, MOST_COMMITS_AT_ONCE - 1),
  }
end

-- Of two collectors that have read the same commits, only the first gets to count them.
local function fold_inbox(request)
  local job = request.job
  if not exists(job) or number(job, 'version') ~= request.version then return end
  call('HSET', job_key(job), 'tally', request.tally, 'version', request.version + 1)
  call('LTRIM', job_key(job, 'inbox'), request.commits, -1)
  if has(job, 'inbox') then return ring('collector', 1) end

  call('SREM', key('uncollected'), job)
  if not field(job, 'sealed') then return end
  if number(job, 'open') == 0 then
    call('HSET', job_key(job), 'done', 1)
    call('HDEL', job_key(job), 'stopped', 'message')
    stop_clock(job)
  elseif has(job, 'aside') and not (has_work_to_claim(job) or has(job, 'running')) then
    stop(job, 'failed', field(job, 'aside_message'))
  end
end

local function give_up(request)
  stop(request.job, 'failed', request.message)
  call('SREM', key('uncollected'), request.job)
end

local function leave(request)
  call('ZREM', key('collectors'), request.collector)
end
