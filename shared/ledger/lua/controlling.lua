-- Cancel, retry and delete. Each returns false for a job that does not exist.

local function restart_clock(job)
  call('HDEL', job_key(job), 'done')
  call('HSETNX', job_key(job), 'started', now)
end

local function cancel(request)
  stop(request.job, 'cancelled', '')
  return exists(request.job)
end

local function remove(request)
  return delete(request.job)
end

-- Returns how many rows were still unanswered.
local function resume(request)
  local job = request.job
  if not exists(job) then return false end
  call('HSET', job_key(job), 'spec', request.spec)
  if has(job, 'aside') then
    call('ZUNIONSTORE', job_key(job, 'queue'), 2, job_key(job, 'queue'), job_key(job, 'aside'))
    call('DEL', job_key(job, 'aside'))
    offer(job)
  end
  if field(job, 'stopped') then
    call('HDEL', job_key(job), 'stopped', 'message')
    restart_clock(job)
    offer(job)
    call_collector(job)
  end
  return {open = number(job, 'open'), pieces = call('HKEYS', job_key(job, 'retryable'))}
end

local function read_retryable(request)
  return call('HGET', job_key(request.job, 'retryable'), request.piece)
end

-- Turns stored rows back into chunks, and takes them out of the statistics.
local function reopen(request)
  local job, page = request.job, string.match(request.piece, '^%d+')
  if call('HDEL', job_key(job, 'retryable'), request.piece) == 0 then return false end
  if field(job, 'keeps_rows') then
    call('HINCRBY', job_key(job, 'pages'), page .. ':filled', -request.rows)
  end
  call('HINCRBY', job_key(job), 'retryable_rows', -request.rows)
  call('HINCRBY', job_key(job), 'open', request.rows)
  call('RPUSH', job_key(job, 'inbox'), request.statistics)
  restart_clock(job)
  enqueue(job, page, request.chunks)
  call_collector(job)
  return true
end
