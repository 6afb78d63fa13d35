package io.muster.runtime.codec;

import java.util.ArrayList;
import java.util.List;

/** The handles of a trial copy, which never leaves its JVM: each one comes back as itself. */
final class TrialHandles implements Handles {
  private final List<Handle> seen = new ArrayList<>();

  @Override
  public Object export(Handle handle) {
    seen.add(handle);
    return seen.size() - 1;
  }

  @Override
  public Object resolve(Object token) {
    return seen.get((Integer) token);
  }
}
