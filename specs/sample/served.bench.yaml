# A model behind an OpenAI-compatible server, recorded through litellm. To record again, first run:
#   transformers serve HuggingFaceTB/SmolLM2-360M-Instruct --host 127.0.0.1 --port 8091 --device cpu --dtype float32
tasks: [sample-stress]
models:
  smollm2-360m:
    model: openai/HuggingFaceTB/SmolLM2-360M-Instruct
    api_base: http://127.0.0.1:8091/v1
    concurrency: 1
    price: {call: 0}
prompts: [short]
personas: [gender]
controls: false
sample: 60
expect:
  eo_gap:
    at_most: 0.10
    waive: {up_to: 0.25, reason: It sees stress more often in a female writer.}
