package rawjson

import jsonv1 "encoding/json" //nolint:depguard // only this package defines the options

// MCPOptions is passed to json.Marshal and json.Unmarshal with every value of mcp-go's. Its types are tagged for the rules
// of encoding/json: by the newer ones, an empty capability such as "completions":{} would be dropped from a message.
var MCPOptions = jsonv1.DefaultOptionsV1()
