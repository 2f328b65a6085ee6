-- Makes wrk send its requests 32 at a time, so that it needs less CPU time than the server.
local batch

function init()
    batch = string.rep(wrk.format(), 32)
end

function request()
    return batch
end
