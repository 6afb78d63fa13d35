package io.muster.runtime.control;

import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A table of operations under way. Each has a <em>token</em>, a number other than 0 by which a peer
 * can name the operation.
 */
public final class Tokens<T> {
  private Int2ObjectHashMap<T> byToken = new Int2ObjectHashMap<>();
  private int last;

  public int add(T operation) {
    do {
      last++;
    } while (last == 0 || byToken.containsKey(last));
    byToken.put(last, operation);
    return last;
  }

  public @Nullable T get(int token) {
    return byToken.get(token);
  }

  public void remove(int token) {
    byToken.remove(token);
  }

  public List<T> drain() {
    List<T> all = all();
    byToken = new Int2ObjectHashMap<>();
    return all;
  }

  public int size() {
    return byToken.size();
  }

  /** Returns a copy, so that the caller may remove as it goes. */
  public List<T> all() {
    return new ArrayList<>(byToken.values());
  }
}
