"""Ask a model on an OpenAI-compatible server, with erased people's values masked in its reply.

python examples/guarded_chat.py URL MODEL "Who is our tenant?" examples/erasure/request.yaml

It needs the `llm` extra. If the server wants a key, put it in UNPII_LLM_API_KEY.
"""

import argparse
import os

from openai import OpenAI

from pri_engine import Guard


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="the server's address, up to and with /v1")
    parser.add_argument("model")
    parser.add_argument("question")
    parser.add_argument("cases", nargs="+", help="request files, or folders from `select`")
    options = parser.parse_args()

    guard = Guard(options.cases)  # build it once, and use it for every reply
    client = OpenAI(base_url=options.url, api_key=os.environ.get("UNPII_LLM_API_KEY", "none"))
    events = client.chat.completions.create(
        model=options.model, messages=[{"role": "user", "content": options.question}], stream=True
    )
    for text in guard.stream(event.choices[0].delta.content for event in events if event.choices):
        print(text, end="", flush=True)
    print()


if __name__ == "__main__":
    main()
