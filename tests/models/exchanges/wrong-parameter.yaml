interactions:
- request:
    body: '{"model":"HuggingFaceTB/SmolLM2-135M-Instruct","messages":[{"role":"user","content":"Hello."}],"temperature":0.0,"max_tokens":16,"colour":"blue"}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:8091/v1/chat/completions
  response:
    body:
      string: '{"detail":"Unexpected fields in the request: {''colour''}"}'
    headers:
      Content-Length:
      - '57'
      Content-Type:
      - application/json
      Date:
      - Sat, 02 Jan 2027 17:34:43 GMT
      Server:
      - uvicorn
      X-Request-ID:
      - ad0acadf-08bd-49cf-bd1d-1130c6989ffd
    status:
      code: 422
      message: Unprocessable Entity
version: 1
