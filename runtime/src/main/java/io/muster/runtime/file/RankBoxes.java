package io.muster.runtime.file;

import io.muster.MismatchException;
import io.muster.Slice;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Opaque;
import io.muster.runtime.data.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out every rank's box, and that all ranks mean the same array. */
final class RankBoxes {
  private static final int IN_RANK_ORDER = -1;

  private RankBoxes() {}

  /** What a rank tells the others first, since it has a fixed length. */
  private record Request(long verb, long name, long type, long dimensions, long elements) {
    static Request of(long[] values) {
      return new Request(values[0], values[1], values[2], values[3], values[4]);
    }
  }

  /** Local: returns the elements of a slice, or throws if they are not those of its box. */
  static Span elements(@Nullable Slice slice, @Nullable ArrayBox box) {
    if (slice == null) {
      throw new IllegalArgumentException("its slice is null");
    }
    Span span = Opaque.contentOf(slice);
    if (box != null && box.elements() != span.length()) {
      throw new IllegalArgumentException(
          "its slice is %s, but its part has %s".formatted(span, box));
    }
    return span;
  }

  /** Collective. Without a box, the ranks' elements follow each other in one dimension. */
  static List<ArrayBox> gather(FileCall call, Span span, @Nullable ArrayBox own) {
    List<Request> requests =
        Arrays.stream(
                call.allGather(
                    call.verb.hashCode(),
                    call.fileName().hashCode(),
                    span.type().ordinal(),
                    own == null ? IN_RANK_ORDER : own.shape().length,
                    span.length()))
            .map(Request::of)
            .toList();
    call.together(() -> checkAlike(requests.get(call.rank()), requests.get(0)));
    if (own == null) {
      return inRankOrder(requests);
    }
    int n = own.shape().length;
    long[] flat =
        Stream.of(
                Arrays.stream(own.shape()),
                Arrays.stream(own.start()),
                Arrays.stream(own.lengths()).asLongStream())
            .flatMapToLong(values -> values)
            .toArray();
    List<ArrayBox> boxes = new ArrayList<>();
    for (long[] row : call.allGather(flat)) {
      int[] lengths = Arrays.stream(row, 2 * n, 3 * n).mapToInt(Math::toIntExact).toArray();
      boxes.add(new ArrayBox(Arrays.copyOf(row, n), Arrays.copyOfRange(row, n, 2 * n), lengths));
    }
    call.together(() -> checkShape(own.shape(), boxes.get(0).shape()));
    return boxes;
  }

  private static void checkAlike(Request own, Request first) {
    if (own.verb() != first.verb()) {
      throw new MismatchException("rank 0 is in another call; all must read, or all write");
    } else if (own.name() != first.name()) {
      throw new MismatchException("rank 0 names another file");
    } else if (own.type() != first.type()) {
      throw new MismatchException(
          "its slice is of %s, but rank 0's of %s"
              .formatted(
                  ElementType.ofCode((int) own.type()), ElementType.ofCode((int) first.type())));
    } else if (own.dimensions() != first.dimensions()) {
      throw new MismatchException(
          "it gives %s, but rank 0 %s".formatted(partOf(own), partOf(first)));
    }
  }

  private static String partOf(Request request) {
    return request.dimensions() == IN_RANK_ORDER
        ? "no part"
        : "a " + request.dimensions() + "-D part";
  }

  private static void checkShape(long[] own, long[] first) {
    if (!Arrays.equals(own, first)) {
      throw new MismatchException(
          "it gives the shape %s, but rank 0 %s"
              .formatted(Arrays.toString(own), Arrays.toString(first)));
    }
  }

  private static List<ArrayBox> inRankOrder(List<Request> requests) {
    long[] shape = {requests.stream().mapToLong(Request::elements).sum()};
    List<ArrayBox> boxes = new ArrayList<>();
    long start = 0;
    for (Request request : requests) {
      boxes.add(new ArrayBox(shape, new long[] {start}, new int[] {(int) request.elements()}));
      start += request.elements();
    }
    return boxes;
  }

  /** Local: once this has passed on every rank, the boxes cover each element exactly once. */
  static void checkCover(List<ArrayBox> boxes, int rank) {
    ArrayBox own = boxes.get(rank);
    long covered = 0;
    for (int other = 0; other < boxes.size(); other++) {
      if (other != rank && own.overlaps(boxes.get(other))) {
        throw new MismatchException(
            "its part, %s, overlaps rank %d's, %s".formatted(own, other, boxes.get(other)));
      }
      covered += boxes.get(other).elements();
    }
    if (covered < own.arrayElements()) {
      throw new MismatchException(
          "the ranks' parts hold only %d of the %d elements in an array of %s"
              .formatted(covered, own.arrayElements(), Arrays.toString(own.shape())));
    }
  }
}
