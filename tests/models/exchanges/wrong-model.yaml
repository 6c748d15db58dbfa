interactions:
- request:
    body: '{"model":"another","messages":[{"role":"user","content":"Hello."}],"temperature":0.0,"max_tokens":16}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:8091/v1/chat/completions
  response:
    body:
      string: '{"detail":"Server is pinned to ''HuggingFaceTB/SmolLM2-135M-Instruct'';
        requested ''another''."}'
    headers:
      Content-Length:
      - '92'
      Content-Type:
      - application/json
      Date:
      - Sat, 02 Jan 2027 17:34:43 GMT
      Server:
      - uvicorn
      X-Request-ID:
      - e2ced362-4096-4546-9374-dfc8b78ef726
    status:
      code: 400
      message: Bad Request
version: 1
