-- A job is opened, gets its pages one by one, and is sealed last. Each step is safe to repeat.

local function seal_job(job)
  call('HSET', job_key(job), 'sealed', 1)
  call('ZREM', key('producers'), job)
  call_collector(job)
end

local function open(request)
  local job = request.job
  if exists(job) then return end
  call('SET', key('format'), FORMAT_VERSION)
  call('HSET', job_key(job), 'spec', request.spec, 'created', now, 'started', now)
  if request.keeps_rows then call('HSET', job_key(job), 'keeps_rows', 1) end
  if request.lifetime then
    call('ZADD', key('transient'), now + request.lifetime, job)
  else
    call('ZADD', key('jobs'), now, job)
  end

  local sweep = request.sweep
  if sweep then
    call('HSET', job_key(job), 'total', sweep.rows, 'open', sweep.rows, 'uncut', sweep.rows,
      'chunk_rows', sweep.chunk_rows, 'page_rows', sweep.page_rows)
    offer(job)
    seal_job(job)
  else
    call('ZADD', key('producers'), now + request.lease, job)
  end
end

local function keep_open(request)
  call('ZADD', key('producers'), 'XX', now + request.lease, request.job)
end

-- Returns how many pages the job has, by which the producer sees whether Redis has lost any.
local function append(request)
  local job, page = request.job, request.page
  if not exists(job) then return -1 end
  if page ~= number(job, 'pages') then return number(job, 'pages') end

  if field(job, 'keeps_rows') then
    local header = ARGV[request.header]
    call('HSET', job_key(job, 'pages'), page, header, page .. ':filled', request.decided)
  end
  call('HINCRBY', job_key(job), 'total', request.rows)
  call('HINCRBY', job_key(job), 'open', request.rows - request.decided)
  enqueue(job, page, request.chunks)
  if request.statistics then
    call('RPUSH', job_key(job, 'inbox'), request.statistics)
    call_collector(job)
  end
  return call('HINCRBY', job_key(job), 'pages', 1)
end

local function seal(request)
  local job = request.job
  if not exists(job) then return -1 end
  if request.pages == number(job, 'pages') then seal_job(job) end
  return number(job, 'pages')
end
