package io.muster.bootstrap.rendezvous;

import java.util.Map;

/** Lets the test kit read a {@code Muster.Builder}, through {@link NodeOptions#of}. */
public abstract class NodeOptionsSource {
  protected NodeOptionsSource() {}

  /** Returns what has been chosen so far, with some settings overridden. */
  protected abstract NodeOptions nodeOptions(Map<String, String> overrides);
}
