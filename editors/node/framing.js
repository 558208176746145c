// LSP's framing: a Content-Length header, an empty line, and that many bytes of JSON.

const HEADER_END = "\r\n\r\n";

/** @param {object} message */
export function frame(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  return `Content-Length: ${Buffer.byteLength(body)}${HEADER_END}${body}`;
}

export class FrameReader {
  #buffer = Buffer.alloc(0);

  /**
   * Yields each message that these bytes complete. Throws on anything that is not a frame.
   * @param {Uint8Array} bytes
   */
  *feed(bytes) {
    this.#buffer = Buffer.concat([this.#buffer, bytes]);
    for (let end; (end = this.#buffer.indexOf(HEADER_END)) >= 0;) {
      const length = /content-length: *(\d+)/i.exec(this.#buffer.toString("latin1", 0, end));
      if (!length) throw new Error("a frame has no Content-Length");
      const start = end + HEADER_END.length;
      const next = start + Number(length[1]);
      if (this.#buffer.length < next) return;
      const body = this.#buffer.toString("utf8", start, next);
      this.#buffer = this.#buffer.subarray(next);
      yield JSON.parse(body);
    }
  }
}
