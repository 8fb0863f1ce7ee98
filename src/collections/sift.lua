-- Returns those of the words that are among the arguments from ARGV[first] on, and then the others.
local function sift(words, first)
  local given, among, others = {}, {}, {}
  for i = first, #ARGV do
    given[ARGV[i]] = true
  end
  for _, word in ipairs(words) do
    table.insert(given[word] and among or others, word)
  end
  return among, others
end
