-- What clients read. None of it writes, so all of it works while Redis is full.

local MOST_SEARCHES_SHOWN = 20

local function describe(job)
  if not exists(job) then return false end
  local started = field(job, 'started')
  local delayed = number(job, 'delay_until') > now
  local producer = call('ZSCORE', key('producers'), job)
  local searches = job_key(job, 'searches')
  return {
    job = job,
    now = now,
    spec = field(job, 'spec'),
    tally = field(job, 'tally'),
    created = number(job, 'created'),
    seconds = number(job, 'seconds') + (started and now - started or 0),
    total = number(job, 'total'),
    open = number(job, 'open'),
    uncut = number(job, 'uncut'),
    pages = number(job, 'pages'),
    sealed = field(job, 'sealed') ~= false,
    done = field(job, 'done') ~= false,
    stopped = field(job, 'stopped'),
    message = field(job, 'message'),
    delay = delayed and field(job, 'delay'),
    delay_message = delayed and field(job, 'delay_message'),
    abandoned = producer and tonumber(producer) < now,
    queued = has_work_to_claim(job),
    running = call('ZCARD', job_key(job, 'running')),
    uncollected = call('LLEN', job_key(job, 'inbox')),
    searches = call('HRANDFIELD', searches, MOST_SEARCHES_SHOWN, 'WITHVALUES'),
    workers = call('ZCOUNT', key('workers'), now, '+inf'),
    collectors = call('ZCOUNT', key('collectors'), now, '+inf'),
  }
end

local function read_job(request)
  return describe(request.job)
end

local function read_jobs(request)
  local jobs = {}
  for at, job in ipairs(call('ZRANGE', key('jobs'), 0, request.limit - 1, 'REV')) do
    jobs[at] = describe(job)
  end
  return jobs
end

-- Beside its reply come the page's header, which a sweep lacks, and then its pieces.
local function read_page(request)
  local job, page = request.job, request.page
  local pages = job_key(job, 'pages')
  local found = {
    exists = exists(job),
    filled = tonumber(call('HGET', pages, page .. ':filled')) or 0,
  }
  if found.filled < request.at_least then return found, {false} end

  local bulk = {call('HGET', pages, page)}
  for piece = 1, tonumber(call('HGET', pages, page .. ':pieces')) or 0 do
    for _, part in ipairs({'final', 'retryable'}) do
      bulk[#bulk + 1] = call('HGET', job_key(job, part), page .. ':' .. piece) or nil
    end
  end
  return found, bulk
end

local function read_workers()
  return {now = now, reports = reports()}
end

local function read_backlog()
  local active, jobs, boards = {}, 0, 0
  for _, job in ipairs(call('ZRANGE', key('turns'), 0, -1)) do
    active[job] = true
  end
  for _, lease in ipairs(call('HVALS', key('held'))) do
    active[cmsgpack.unpack(lease).job] = true
  end
  for job in pairs(active) do
    jobs, boards = jobs + 1, boards + number(job, 'open')
  end
  return {
    jobs = jobs,
    boards = boards,
    queued_chunks = queued_chunks(),
    running_chunks = call('ZCARD', key('leases')),
    workers = #alive('workers'),
    cores = cores(),
    collectors = #alive('collectors'),
  }
end

local function probe()
  return true
end
