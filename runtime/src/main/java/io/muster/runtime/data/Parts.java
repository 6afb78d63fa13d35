package io.muster.runtime.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Spans laid end to end, as the memory of another. None of them is empty. Immutable. */
final class Parts {
  private final Span[] spans;

  /** The position of each span's first element, then the length of all. */
  private final int[] starts;

  private final boolean readOnly;

  /** Takes a pass over every run, which a slice that is only sent is spared. */
  private volatile @Nullable Boolean overlapping;

  /** With {@code disjoint}, the caller vouches that no element is there twice. */
  Parts(List<Span> parts, boolean disjoint) {
    List<Span> kept = new ArrayList<>(parts.size());
    for (Span part : parts) {
      // Or else a slice that grows by one concatenation after another would nest without bound.
      if (part.memory instanceof Parts inner
          && part.layout == null
          && part.length() == inner.length()) {
        kept.addAll(inner.spans());
      } else if (part.length() > 0) {
        kept.add(part);
      }
    }
    spans = kept.toArray(new Span[0]);
    starts = new int[spans.length + 1];
    boolean anyReadOnly = false;
    for (int i = 0; i < spans.length; i++) {
      starts[i + 1] = Layout.checkedLength((long) starts[i] + spans[i].length());
      anyReadOnly |= spans[i].isReadOnly();
    }
    readOnly = anyReadOnly;
    overlapping = disjoint ? false : null;
  }

  int length() {
    return starts[spans.length];
  }

  List<Span> spans() {
    return Arrays.asList(spans);
  }

  /** Returns the number of the span that holds a position. */
  int find(int position) {
    int found = Arrays.binarySearch(starts, position);
    return found >= 0 ? found : -found - 2;
  }

  Span span(int number) {
    return spans[number];
  }

  int start(int number) {
    return starts[number];
  }

  boolean isReadOnly() {
    return readOnly;
  }

  boolean overlapsItself() {
    Boolean known = overlapping;
    if (known == null) {
      known = new Footprint(spans()).overlapsItself();
      overlapping = known;
    }
    return known;
  }
}
