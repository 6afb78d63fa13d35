package io.muster.runtime.codec;

import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a map or set whose keys relied on an {@link io.muster.Added} field that only one of the
 * two builds has. Without it keys may become equal, or fall out of order. A value without such a
 * field is never checked, so within one build no comparator is called.
 */
final class KeyCheck {
  private KeyCheck() {}

  /** Checks that a map which has just been read has all the entries that were written. */
  static void ofSize(ValueKryo kryo, Object value, int written) {
    if (kryo.hasOtherFields && written > 0 && value instanceof Map<?, ?> map) {
      check(kryo, value, () -> map.keySet().size() >= written);
    }
  }

  /** The JDK rebuilds a sorted collection in the order written, without comparing its keys. */
  static void ofOrder(ValueKryo kryo, Object value) {
    if (!kryo.hasOtherFields) {
      return;
    } else if (value instanceof TreeMap || value instanceof ConcurrentSkipListMap) {
      SortedMap<?, ?> map = (SortedMap<?, ?>) value;
      check(kryo, value, () -> ascends(map.keySet(), map.comparator()));
    } else if (value instanceof TreeSet<?> set) {
      check(kryo, value, () -> ascends(set, set.comparator()));
    }
  }

  private static void check(ValueKryo kryo, Object value, BooleanSupplier intact) {
    Runnable check =
        () -> {
          if (!intact.getAsBoolean()) {
            throw new IllegalArgumentException(
                "the keys of a "
                    + value.getClass().getName()
                    + " are equal or out of order in this build. They may depend on an @Added"
                    + " field that only one build has.");
          }
        };
    if (kryo.references.isCyclic()) {
      // A key on a cycle may not be whole yet.
      kryo.completions.add(check);
    } else {
      check.run();
    }
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // The collection compares its keys in the same way.
  private static boolean ascends(Collection<?> keys, @Nullable Comparator comparator) {
    Comparator<Object> order =
        comparator != null ? comparator : (Comparator) Comparator.naturalOrder();
    Iterator<?> each = keys.iterator();
    for (Object last = each.hasNext() ? each.next() : null; each.hasNext(); ) {
      Object key = each.next();
      if (order.compare(last, key) >= 0) {
        return false;
      }
      last = key;
    }
    return true;
  }
}
