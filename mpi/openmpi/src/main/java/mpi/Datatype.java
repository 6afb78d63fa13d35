package mpi;

import io.muster.mpi.core.Basic;
import io.muster.mpi.core.Data;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.TypeMap;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The layout of one item of a message. As in Open MPI, sizes and bounds are returned in elements of
 * the predefined type that a datatype was built from, and in bytes for a struct or a pair.
 */
public final class Datatype implements Freeable, Cloneable {
  private final Attributes attributes = new Attributes(Attributes.Owner.DATATYPE);

  /** What sizes count, and the type of the arrays that a {@link UserFunction} gets. */
  final Basic base;

  final boolean complex;
  private final boolean predefined;
  private @Nullable TypeMap map;
  private volatile String name;

  /** Makes a predefined type. */
  Datatype(String name, @Nullable TypeMap map, Basic base, boolean complex) {
    this.name = name;
    this.map = map;
    this.base = base;
    this.complex = complex;
    this.predefined = !name.isEmpty();
  }

  static Datatype basic(String name, Basic basic) {
    return new Datatype(name, TypeMap.of(basic), basic, false);
  }

  static Datatype pair(String name, Basic value) {
    return new Datatype(name, TypeMap.pair(value, Basic.INT), Basic.BYTE, false);
  }

  static Datatype complex(String name, Basic part) {
    return new Datatype(name, TypeMap.of(part).contiguous(2), part, true);
  }

  static TypeMap mapOf(@Nullable Datatype type) {
    TypeMap map = type == null ? null : type.map;
    if (map == null) {
      throw ErrorClass.TYPE.error("the datatype is null or has been freed");
    }
    return map;
  }

  /** Describes the first items of a buffer. */
  static Data data(@Nullable Object buffer, int count, @Nullable Datatype type) {
    return Data.of(buffer, 0, count, mapOf(type));
  }

  /** Lays out blocks whose displacements are in bytes. */
  static TypeMap struct(int[] blockLengths, int[] displacements, Datatype[] types) {
    return TypeMap.struct(
        blockLengths,
        Arrays.stream(displacements).asLongStream().toArray(),
        Arrays.stream(types)
            .limit(blockLengths.length)
            .map(Datatype::mapOf)
            .toArray(TypeMap[]::new));
  }

  int extentBytes() {
    return Math.toIntExact(mapOf(this).extent());
  }

  private int measure(ToLongFunction<TypeMap> bytes) throws MPIException {
    return Errors.general()
        .call(() -> Math.toIntExact(bytes.applyAsLong(mapOf(this)) / base.bytes()));
  }

  /** Returns where an item begins. */
  public int getLb() throws MPIException {
    return measure(TypeMap::lowerBound);
  }

  /** Returns the distance from one item to the next. */
  public int getExtent() throws MPIException {
    return measure(TypeMap::extent);
  }

  /** Returns where an item's data begins, whatever a resize has said. */
  public int getTrueLb() throws MPIException {
    return measure(TypeMap::trueLowerBound);
  }

  /** Returns the distance from the start to the end of an item's data. */
  public int getTrueExtent() throws MPIException {
    return measure(type -> type.trueUpperBound() - type.trueLowerBound());
  }

  /** Returns how much data an item holds, without its gaps. */
  public int getSize() throws MPIException {
    return measure(TypeMap::size);
  }

  /** Only checks the handle, since a datatype is ready once it is created. */
  public void commit() throws MPIException {
    Errors.general().run(() -> mapOf(this));
  }

  /** Frees the handle. Calls under way, and types built from this one, go on working. */
  @Override
  public void free() throws MPIException {
    commit();
    if (predefined) {
      throw Errors.general().raise(ErrorClass.TYPE.error("%s cannot be freed", name));
    }
    map = null;
  }

  /** Tells whether this is {@link MPI#DATATYPE_NULL} or has been freed. */
  public boolean isNull() {
    return map == null;
  }

  /** Does what {@link #dup} does, with an unchecked exception. */
  @Override
  public Datatype clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw Errors.unchecked(e);
    }
  }

  /** Returns a new handle with the same layout and attributes. */
  public Datatype dup() throws MPIException {
    Datatype copy = derive(this, type -> type);
    copy.attributes.copyFrom(attributes);
    return copy;
  }

  private static Datatype derive(Datatype old, UnaryOperator<TypeMap> layout) throws MPIException {
    return Errors.general()
        .call(() -> new Datatype("", layout.apply(mapOf(old)), old.base, old.complex));
  }

  /** Returns a type of so many items, one after another. */
  public static Datatype createContiguous(int count, Datatype old) throws MPIException {
    return derive(old, type -> type.contiguous(count));
  }

  /** Returns a type of equal blocks, whose starts are {@code stride} items apart. */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype old)
      throws MPIException {
    return derive(old, type -> type.vector(count, blockLength, stride * type.extent()));
  }

  /** Returns a type of equal blocks, whose starts are {@code stride} bytes apart. */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype old)
      throws MPIException {
    return derive(old, type -> type.vector(count, blockLength, stride));
  }

  /** Returns a type of any blocks, whose displacements count items. */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype old)
      throws MPIException {
    return derive(old, type -> type.indexed(blockLengths, displacements, type.extent()));
  }

  /** Returns a type of any blocks, whose displacements count bytes. */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype old)
      throws MPIException {
    return derive(old, type -> type.indexed(blockLengths, displacements, 1));
  }

  /** Returns a type of blocks that each have a type of their own. Displacements count bytes. */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return derive(MPI.BYTE, unused -> struct(blockLengths, displacements, types));
  }

  /** Returns a type with the same data, and another lower bound and extent, both in bytes. */
  public static Datatype createResized(Datatype old, int lowerBound, int extent)
      throws MPIException {
    return derive(old, type -> type.resized(lowerBound, extent));
  }

  /** Names this handle. */
  public void setName(String name) throws MPIException {
    this.name = name;
  }

  /** Returns this handle's name, which is empty for a derived type until one is set. */
  public String getName() throws MPIException {
    return name;
  }

  /** Returns a new key for attributes of datatypes. */
  public static int createKeyval() throws MPIException {
    return Attributes.createKey(Attributes.Owner.DATATYPE);
  }

  /** Frees a key. Values that were set under it stay. */
  public static void freeKeyval(int key) throws MPIException {
    Attributes.freeKey(Attributes.Owner.DATATYPE, key);
  }

  /** Keeps a copy of a serializable value under a key. */
  public void setAttr(int key, @Nullable Object value) throws MPIException {
    Errors.general().run(() -> attributes.set(key, value));
  }

  /** Returns a copy of the value under a key, or null if there is none. */
  public @Nullable Object getAttr(int key) throws MPIException {
    return Errors.general().call(() -> attributes.get(key));
  }

  /** Removes the value under a key. */
  public void deleteAttr(int key) throws MPIException {
    Errors.general().run(() -> attributes.delete(key));
  }
}
