package io.muster.runtime.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Spans laid end to end, which together are the memory of another span. None of them is empty.
 * Immutable.
 *
 * <p>A test for overlap costs more for each part than a copy does, and a program needs the same
 * test in each call. So the answers are worked out when first needed, and kept. Threads that race
 * to do so find the same answers.
 */
final class Parts {
  private static final int VERDICTS = 8;
  private static final AtomicLong SERIALS = new AtomicLong();

  private final Span[] spans;
  private final Starts starts;
  private final boolean readOnly;
  private final boolean flat;

  /**
   * Identifies this object in the {@link #verdicts} of others. A reference would keep the user's
   * memory alive.
   */
  private final long serial = SERIALS.incrementAndGet();

  /**
   * The results of recent tests against other parts. Each is the other's serial, positive if the
   * two are apart and negative if they may overlap.
   */
  private final AtomicLongArray verdicts = new AtomicLongArray(VERDICTS);

  private volatile @Nullable Set<Object> backings;

  /**
   * Whether the parts overlap each other, or null until somebody asks. Finding out takes a pass
   * over every run, and a slice that is only sent never needs the answer.
   */
  private volatile @Nullable Boolean overlapping;

  /** With {@code disjoint}, the caller vouches that no element is there twice. */
  Parts(List<Span> parts, boolean disjoint) {
    List<Span> kept = new ArrayList<>(parts.size());
    for (Span part : parts) {
      // Flatten, or a slice that grows by repeated concatenation would nest without bound.
      if (part.memory instanceof Parts inner
          && part.layout == null
          && part.length() == inner.length()) {
        kept.addAll(inner.spans());
      } else if (part.length() > 0) {
        kept.add(part);
      }
    }
    spans = kept.toArray(new Span[0]);
    int[] firsts = new int[spans.length + 1];
    boolean anyReadOnly = false;
    boolean allFlat = true;
    for (int i = 0; i < spans.length; i++) {
      firsts[i + 1] = Layout.checkedLength((long) firsts[i] + spans[i].length());
      anyReadOnly |= spans[i].isReadOnly();
      allFlat &= spans[i].isFlat();
    }
    flat = allFlat;
    starts = new Starts(firsts);
    readOnly = anyReadOnly;
    overlapping = disjoint ? false : null;
  }

  int length() {
    return starts.length();
  }

  List<Span> spans() {
    return Arrays.asList(spans);
  }

  /** Returns the spans themselves, which the caller must not change. */
  Span[] array() {
    return spans;
  }

  /** Tells whether every span {@linkplain Span#isFlat is flat}. */
  boolean areFlat() {
    return flat;
  }

  /** Returns the number of the span that holds a position. */
  int find(int position) {
    return starts.blockAt(position);
  }

  Span span(int number) {
    return spans[number];
  }

  int start(int number) {
    return starts.of(number);
  }

  boolean isReadOnly() {
    return readOnly;
  }

  boolean overlapsItself() {
    Boolean known = overlapping;
    if (known == null) {
      known = !areSeparateRuns() && new Footprint(spans()).overlapsItself();
      overlapping = known;
    }
    return known;
  }

  /**
   * Tells whether each part is one run in a backing that no other part uses, as the rows of a
   * matrix are.
   */
  private boolean areSeparateRuns() {
    return flat && backings().size() == spans.length;
  }

  /** Does {@link Footprint#mayOverlap} for a span that has no parts. */
  boolean mayOverlap(Span other) {
    if (mayShare(Backing.of(other.memory))) {
      for (Span part : spans) {
        if (Footprint.mayOverlap(part, other)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Does {@link Footprint#mayOverlap} for other parts. */
  boolean mayOverlap(Parts other) {
    int slot = (int) (other.serial % VERDICTS);
    long verdict = verdicts.get(slot);
    if (Math.abs(verdict) != other.serial) {
      verdict = other == this || hullsOverlap(other) ? -other.serial : other.serial;
      verdicts.set(slot, verdict);
    }
    return verdict < 0;
  }

  private boolean hullsOverlap(Parts other) {
    List<Span> suspects = new ArrayList<>();
    other.forEachLeaf(
        leaf -> {
          if (mayShare(Backing.of(leaf.memory))) {
            suspects.add(leaf.hull());
          }
        });
    if (suspects.isEmpty()) {
      return false;
    }
    List<Span> hulls = new ArrayList<>();
    forEachLeaf(leaf -> hulls.add(leaf.hull()));
    return hulls.stream().anyMatch(new Footprint(suspects)::overlaps);
  }

  private boolean mayShare(Object backing) {
    Set<Object> own = backings();
    return backing == Backing.UNKNOWN || own.contains(backing) || own.contains(Backing.UNKNOWN);
  }

  private Set<Object> backings() {
    Set<Object> known = backings;
    if (known != null) {
      return known;
    }
    Set<Object> found = Collections.newSetFromMap(new IdentityHashMap<>(spans.length));
    forEachLeaf(leaf -> found.add(Backing.of(leaf.memory)));
    backings = found;
    return found;
  }

  /** Visits the spans, at any depth, that have no parts themselves. */
  private void forEachLeaf(Consumer<Span> visitor) {
    for (Span part : spans) {
      if (part.memory instanceof Parts inner) {
        inner.forEachLeaf(visitor);
      } else {
        visitor.accept(part);
      }
    }
  }
}
