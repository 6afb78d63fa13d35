package io.muster.mpi.core;

import java.util.Arrays;
import java.util.List;

/**
 * An MPI datatype, which describes one <em>item</em> of a message. An item is a list of
 * <em>runs</em>, and a run is some elements that lie side by side. Two bounds say where the next
 * item begins. All displacements and bounds are in bytes. Immutable.
 *
 * <p>Data travels as elements of one type, the {@linkplain #wire wire type}. If all runs have the
 * same element type, that is the wire type. Otherwise the data travels as bytes.
 */
public final class TypeMap {
  /** The markers that fix a bound of a struct. They hold no data. */
  public static final TypeMap LOWER_BOUND = marker(true);

  public static final TypeMap UPPER_BOUND = marker(false);

  private static final List<TypeMap> BASICS =
      Arrays.stream(Basic.values()).map(TypeMap::single).toList();

  /** {@code length} elements side by side, from byte {@code start} of an item on. */
  public record Run(long start, int length, Basic basic) {
    long bytes() {
      return (long) length * basic.bytes();
    }
  }

  /** A bound that a marker or a resize has set stays in force in every type built on this one. */
  record Bounds(long lower, long upper, boolean lowerMarked, boolean upperMarked) {}

  private final List<Run> runs;
  private final Bounds bounds;
  private final Basic wire;
  private final boolean mixed;
  private final long size;
  private final long extent;
  private final long wireLength;
  private final long trueLower;
  private final long trueUpper;
  private final boolean dense;

  final LastView lastView = new LastView();

  /** {@code ifEmpty} is the wire type if there is no run. */
  TypeMap(List<Run> runs, Bounds bounds, Basic ifEmpty) {
    this.runs = List.copyOf(runs);
    this.bounds = bounds;
    Basic first = runs.isEmpty() ? ifEmpty : runs.get(0).basic();
    long bytes = 0;
    long lowest = runs.isEmpty() ? 0 : Long.MAX_VALUE;
    long highest = runs.isEmpty() ? 0 : Long.MIN_VALUE;
    boolean differ = false;
    for (Run run : runs) {
      bytes += run.bytes();
      lowest = Math.min(lowest, run.start());
      highest = Math.max(highest, run.start() + run.bytes());
      differ |= run.basic() != first;
    }
    mixed = differ;
    wire = mixed ? Basic.BYTE : first;
    size = bytes;
    extent = bounds.upper() - bounds.lower();
    wireLength = size / wire.bytes();
    trueLower = lowest;
    trueUpper = highest;
    dense = runs.size() <= 1 && lowest == 0 && size == extent;
  }

  private static TypeMap marker(boolean lower) {
    return new TypeMap(List.of(), new Bounds(0, 0, lower, !lower), Basic.BYTE);
  }

  private static TypeMap single(Basic basic) {
    return new TypeMap(
        List.of(new Run(0, 1, basic)), new Bounds(0, basic.bytes(), false, false), basic);
  }

  public static TypeMap of(Basic basic) {
    return BASICS.get(basic.ordinal());
  }

  /** Returns a value and its index, laid out as C lays out a struct of the two. */
  public static TypeMap pair(Basic value, Basic index) {
    return struct(
        new int[] {1, 1},
        new long[] {0, Math.max(value.bytes(), index.bytes())},
        new TypeMap[] {of(value), of(index)});
  }

  public TypeMap contiguous(int count) {
    return new TypeMapBuilder(wire).add(this, 0, count).build();
  }

  public TypeMap vector(int count, int blockLength, long strideBytes) {
    if (count < 0) {
      throw ErrorClass.COUNT.error("a vector cannot have %s blocks", count);
    }
    TypeMapBuilder builder = new TypeMapBuilder(wire);
    for (int block = 0; block < count; block++) {
      builder.add(this, block * strideBytes, blockLength);
    }
    return builder.build();
  }

  /** Each displacement counts units of {@code unitBytes}, such as this type's extent or 1. */
  public TypeMap indexed(int[] blockLengths, int[] displacements, long unitBytes) {
    checkBlocks(blockLengths.length, displacements.length);
    TypeMapBuilder builder = new TypeMapBuilder(wire);
    for (int block = 0; block < blockLengths.length; block++) {
      builder.add(this, displacements[block] * unitBytes, blockLengths[block]);
    }
    return builder.build();
  }

  /** As in C, the extent is padded to a multiple of the widest element, unless it is marked. */
  public static TypeMap struct(int[] blockLengths, long[] displacements, TypeMap[] types) {
    checkBlocks(blockLengths.length, Math.min(displacements.length, types.length));
    TypeMapBuilder builder = new TypeMapBuilder(types.length == 0 ? Basic.BYTE : types[0].wire);
    for (int block = 0; block < blockLengths.length; block++) {
      builder.add(types[block], displacements[block], blockLengths[block]);
    }
    return builder.pad().build();
  }

  private static void checkBlocks(int lengths, int others) {
    if (others < lengths) {
      throw ErrorClass.ARG.error("there are %s block lengths, but only %s blocks", lengths, others);
    }
  }

  public TypeMap resized(long lowerBound, long newExtent) {
    return new TypeMap(runs, new Bounds(lowerBound, lowerBound + newExtent, true, true), wire);
  }

  /** Returns the same layout with bytes as its elements. */
  public TypeMap asBytes() {
    List<Run> bytes =
        runs.stream()
            .map(run -> new Run(run.start(), Math.toIntExact(run.bytes()), Basic.BYTE))
            .toList();
    return new TypeMap(bytes, bounds, Basic.BYTE);
  }

  /**
   * Returns this layout with each byte replaced by one element of a type. Displacements and bounds
   * grow by the size of that element.
   */
  public TypeMap withElements(Basic basic) {
    int unit = basic.bytes();
    return new TypeMap(
        runs.stream()
            .map(run -> new Run(run.start() * unit, Math.toIntExact(run.bytes()), basic))
            .toList(),
        new Bounds(
            bounds.lower() * unit,
            bounds.upper() * unit,
            bounds.lowerMarked(),
            bounds.upperMarked()),
        basic);
  }

  public List<Run> runs() {
    return runs;
  }

  Bounds bounds() {
    return bounds;
  }

  public Basic wire() {
    return wire;
  }

  /** Tells whether the runs differ in their element type. */
  public boolean isMixed() {
    return mixed;
  }

  /** Tells whether items follow each other from displacement 0 on, without a gap. */
  public boolean isDense() {
    return dense;
  }

  /** Returns how many bytes of data an item holds. */
  public long size() {
    return size;
  }

  /** Returns how many elements of the wire type an item holds. */
  public long wireLength() {
    return wireLength;
  }

  public long extent() {
    return extent;
  }

  public long lowerBound() {
    return bounds.lower();
  }

  public long upperBound() {
    return bounds.upper();
  }

  public long trueLowerBound() {
    return trueLower;
  }

  public long trueUpperBound() {
    return trueUpper;
  }

  /** Returns the displacement of the lowest byte that {@code count} items use. */
  long lowestByte(int count) {
    return trueLower + Math.min(0, (count - 1) * extent);
  }

  /** Returns the displacement just past the highest byte that {@code count} items use. */
  long endByte(int count) {
    return trueUpper + Math.max(0, (count - 1) * extent);
  }

  /**
   * Returns how many basic elements {@code bytes} bytes of data hold, or -1 if they end inside an
   * element.
   */
  public long elementsIn(long bytes) {
    if (size == 0) {
      return 0;
    }
    long elements = bytes / size * runs.stream().mapToLong(Run::length).sum();
    long left = bytes % size;
    for (Run run : runs) {
      long taken = Math.min(left, run.bytes());
      if (taken % run.basic().bytes() != 0) {
        return -1;
      }
      elements += taken / run.basic().bytes();
      left -= taken;
    }
    return elements;
  }

  @Override
  public String toString() {
    return mixed ? "a struct of several types" : wire.toString();
  }
}
