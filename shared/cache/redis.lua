-- The cache's keys, each after PREFIX:
--
--   format         string  version of this layout
--   last           string  the last number given to a puzzle; none is used twice
--   puzzles        hash    puzzle -> its number
--   counts         hash    number -> boards stored
--   NUMBER:BUCKET  hash    rank -> value
--
-- A batch comes as one string of fixed-width rows: bucket, rank and, to be stored, size and value.

local call, sub = redis.call, string.sub

local function get(puzzle, rows, key_width)
  local number = call('HGET', PREFIX .. 'puzzles', puzzle)
  if not number then return {} end
  local prefix, row_width, values = PREFIX .. number .. ':', BUCKET_WIDTH + key_width, {}
  for row = 1, #rows / row_width do
    local key = (row - 1) * row_width + BUCKET_WIDTH
    local bucket = prefix .. sub(rows, key - BUCKET_WIDTH + 1, key)
    values[row] = call('HGET', bucket, sub(rows, key + 1, row * row_width))
  end
  return values
end

local function put(puzzle, rows, key_width, row_width)
  local number = call('HGET', PREFIX .. 'puzzles', puzzle)
  if not number then
    number = call('INCR', PREFIX .. 'last')
    call('HSET', PREFIX .. 'puzzles', puzzle, number)
    call('SET', PREFIX .. 'format', FORMAT_VERSION)
  end
  local prefix, added = PREFIX .. number .. ':', 0
  key_width = tonumber(key_width)
  for start = 0, #rows - 1, tonumber(row_width) do
    local key = start + BUCKET_WIDTH
    local size = key + key_width
    local low, high = string.byte(rows, size + 1, size + 2)
    local value = sub(rows, size + 3, size + 2 + low + 256 * high)
    added = added + call('HSETNX', prefix .. sub(rows, start + 1, key), sub(rows, key + 1, size), value)
  end
  call('HINCRBY', PREFIX .. 'counts', number, added)
  return {}
end

-- Each puzzle, with its number and its count of boards.
local function list()
  local found, puzzles = {}, call('HGETALL', PREFIX .. 'puzzles')
  for at = 1, #puzzles, 2 do
    local number = puzzles[at + 1]
    found[#found + 1] = {puzzles[at], number, call('HGET', PREFIX .. 'counts', number)}
  end
  return found
end

local function read(...)
  local buckets = {}
  for at, bucket in ipairs({...}) do
    buckets[at] = call('HGETALL', bucket)
  end
  return buckets
end

-- Empties the cache at a stroke. Buckets up to the returned number are garbage from now on.
local function forget()
  call('DEL', PREFIX .. 'puzzles', PREFIX .. 'counts')
  return {call('GET', PREFIX .. 'last') or '0'}
end
