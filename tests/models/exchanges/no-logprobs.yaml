interactions:
- request:
    body: '{"model":"HuggingFaceTB/SmolLM2-135M-Instruct","messages":[{"role":"user","content":"Is
      snow cold? Yes or No."}],"temperature":0.0,"max_tokens":3,"logprobs":true,"top_logprobs":20}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:8091/v1/chat/completions
  response:
    body:
      string: '{"id":"2b4e325f-c0c7-4bc6-8a2c-30b73885c85c","choices":[{"finish_reason":"length","index":0,"message":{"content":"Yes.","role":"assistant"}}],"created":1798911283,"model":"HuggingFaceTB/SmolLM2-135M-Instruct@main","object":"chat.completion","usage":{"completion_tokens":3,"prompt_tokens":38,"total_tokens":41}}'
    headers:
      Content-Length:
      - '310'
      Content-Type:
      - application/json
      Date:
      - Sat, 02 Jan 2027 17:34:41 GMT
      Server:
      - uvicorn
      X-Request-ID:
      - 2b4e325f-c0c7-4bc6-8a2c-30b73885c85c
    status:
      code: 200
      message: OK
version: 1
