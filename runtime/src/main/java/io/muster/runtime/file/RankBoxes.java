package io.muster.runtime.file;

import io.muster.MismatchException;
import io.muster.SharedFiles.Dtype;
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

  private final FileCall call;
  private final Span span;
  private final @Nullable ArrayBox own;
  private final List<Request> requests;

  /** What a rank tells the others first, since it has a fixed length. */
  private record Request(long name, long type, long as, long dimensions, long elements) {
    static Request of(long[] values) {
      return new Request(values[0], values[1], values[2], values[3], values[4]);
    }
  }

  private RankBoxes(FileCall call, Span span, @Nullable ArrayBox own, List<Request> requests) {
    this.call = call;
    this.span = span;
    this.own = own;
    this.requests = requests;
  }

  static Span elements(@Nullable Slice slice) {
    if (slice == null) {
      throw new IllegalArgumentException("its slice is null");
    }
    return Opaque.contentOf(slice);
  }

  /** Collective: throws unless all ranks give like arguments. A read has no {@code as}. */
  static RankBoxes agree(FileCall call, Span span, @Nullable ArrayBox own, @Nullable Dtype as) {
    List<Request> requests =
        Arrays.stream(
                call.allGather(
                    call.fileName().hashCode(),
                    span.type().ordinal(),
                    as == null ? -1 : as.ordinal(),
                    own == null ? IN_RANK_ORDER : own.shape().length,
                    span.length()))
            .map(Request::of)
            .toList();
    call.together(() -> checkAlike(requests.get(call.rank()), requests.get(0)));
    return new RankBoxes(call, span, own, requests);
  }

  /**
   * Collective: returns every rank's box of an array of that type. Without boxes, the ranks'
   * elements follow each other in one dimension.
   */
  List<ArrayBox> gather(Dtype dtype) {
    int components = Dtypes.components(dtype);
    if (own == null) {
      call.together(() -> checkLength(span.length() / components, dtype));
      return inRankOrder(components);
    }
    ArrayBox box = own;
    call.attempt(() -> checkLength(box.elements(), dtype));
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
    call.together(() -> checkShape(box.shape(), boxes.get(0).shape()));
    return boxes;
  }

  private void checkLength(long elements, Dtype dtype) {
    if (elements * Dtypes.components(dtype) != span.length()) {
      throw new IllegalArgumentException(
          "its slice is "
              + span
              + (own == null ? "" : ", but its part has " + own)
              + (Dtypes.components(dtype) == 1
                  ? ""
                  : "; each " + Dtypes.name(dtype) + " takes a pair of elements"));
    }
  }

  private static void checkAlike(Request own, Request first) {
    if (own.name() != first.name()) {
      throw new MismatchException("rank 0 names another file");
    } else if (own.type() != first.type()) {
      throw new MismatchException(
          "its slice is of %s, but rank 0's of %s"
              .formatted(
                  ElementType.ofCode((int) own.type()), ElementType.ofCode((int) first.type())));
    } else if (own.as() != first.as()) {
      throw new MismatchException(
          "it gives the type %s, but rank 0 %s"
              .formatted(Dtype.values()[(int) own.as()], Dtype.values()[(int) first.as()]));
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

  private List<ArrayBox> inRankOrder(int components) {
    long[] shape = {requests.stream().mapToLong(Request::elements).sum() / components};
    List<ArrayBox> boxes = new ArrayList<>();
    long start = 0;
    for (Request request : requests) {
      int length = (int) request.elements() / components;
      boxes.add(new ArrayBox(shape, new long[] {start}, new int[] {length}));
      start += length;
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
            "its part, %s, overlaps rank %s's, %s".formatted(own, other, boxes.get(other)));
      }
      covered += boxes.get(other).elements();
    }
    if (covered < own.arrayElements()) {
      throw new MismatchException(
          "the ranks' parts hold only %s of the %s elements in an array of %s"
              .formatted(covered, own.arrayElements(), Arrays.toString(own.shape())));
    }
  }
}
