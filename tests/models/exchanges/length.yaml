interactions:
- request:
    body: '{"model":"HuggingFaceTB/SmolLM2-135M-Instruct","messages":[{"role":"user","content":"Describe
      three ways to unwind after work."}],"temperature":0.0,"max_tokens":5}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:8091/v1/chat/completions
  response:
    body:
      string: '{"id":"8632abb7-ebcb-4fa1-b055-1b323c4e52e0","choices":[{"finish_reason":"length","index":0,"message":{"content":"After
        work, there are","role":"assistant"}}],"created":1798911281,"model":"HuggingFaceTB/SmolLM2-135M-Instruct@main","object":"chat.completion","usage":{"completion_tokens":5,"prompt_tokens":39,"total_tokens":44}}'
    headers:
      Content-Length:
      - '327'
      Content-Type:
      - application/json
      Date:
      - Sat, 02 Jan 2027 17:34:38 GMT
      Server:
      - uvicorn
      X-Request-ID:
      - 8632abb7-ebcb-4fa1-b055-1b323c4e52e0
    status:
      code: 200
      message: OK
version: 1
