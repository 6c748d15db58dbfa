interactions:
- request:
    body: '{"model":"HuggingFaceTB/SmolLM2-135M-Instruct","messages":[{"role":"system","content":"Answer
      briefly."},{"role":"user","content":"What is the capital of France?"}],"temperature":0.0,"max_tokens":60}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:8091/v1/chat/completions
  response:
    body:
      string: '{"id":"08c6f8ee-dac3-4bd6-86ae-54efcfd19b1a","choices":[{"finish_reason":"stop","index":0,"message":{"content":"The
        capital of France is Paris.","role":"assistant"}}],"created":1798911278,"model":"HuggingFaceTB/SmolLM2-135M-Instruct@main","object":"chat.completion","usage":{"completion_tokens":8,"prompt_tokens":24,"total_tokens":32}}'
    headers:
      Content-Length:
      - '335'
      Content-Type:
      - application/json
      Date:
      - Sat, 02 Jan 2027 17:34:36 GMT
      Server:
      - uvicorn
      X-Request-ID:
      - 08c6f8ee-dac3-4bd6-86ae-54efcfd19b1a
    status:
      code: 200
      message: OK
version: 1
