package io.muster.bootstrap.process;

/** Takes what one process, or one thread, prints. */
public interface OutputSink {
  void write(byte[] bytes, int from, int to);

  /** Nothing more will be written. */
  default void end() {}
}
