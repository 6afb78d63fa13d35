package io.muster.runtime.data;

import com.esotericsoftware.kryo.unsafe.UnsafeUtil;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The objects that own a span's memory. A root is an array, or the direct buffer from which all
 * slices and views of some native memory derive. Two spans that share no root share no memory.
 */
public final class Roots {
  /** By name, the offsets of the fields in which a class of buffers refers to other objects. */
  private static final ClassValue<Map<String, Long>> REFERENCES =
      new ClassValue<>() {
        @Override
        protected Map<String, Long> computeValue(Class<?> type) {
          Map<String, Long> offsets = new HashMap<>();
          for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
              if (Set.of("att", "bb", "cleaner").contains(field.getName())) {
                offsets.put(field.getName(), UnsafeUtil.unsafe.objectFieldOffset(field));
              }
            }
          }
          return offsets;
        }
      };

  private final Set<Object> all = Collections.newSetFromMap(new IdentityHashMap<>(2));
  private boolean aligned = true;

  /** A run of elements in a direct buffer, which begins {@code offset} bytes into {@code root}. */
  public record Stretch(ByteBuffer root, int offset, ByteOrder order) {}

  public Roots(Span span) {
    add(span);
  }

  private void add(Span span) {
    if (span.memory instanceof Parts parts) {
      parts.spans().forEach(this::add);
      return;
    }
    all.add(rootOf(span.memory));
    Object backing = Backing.of(span.memory);
    aligned &=
        backing != Backing.UNKNOWN
            && Backing.offsetOf(span.memory, backing) % span.type().bytes(1) == 0;
  }

  /** Returns the roots, in a set that compares by identity. */
  public Set<Object> all() {
    return all;
  }

  /** Tells whether each element lies at a multiple of its size, so that no copy tears it. */
  public boolean isAligned() {
    return aligned;
  }

  /** Returns null unless the span is one run of a direct buffer. */
  public static @Nullable Stretch stretchOf(Span span) {
    if (!span.isFlat() || !(rootOf(span.memory) instanceof ByteBuffer root)) {
      return null;
    }
    Object backing = Backing.of(root);
    long offset = Backing.offsetOf(span.memory, backing) - Backing.offsetOf(root, backing);
    return new Stretch(root, (int) (offset + span.type().bytes(span.base())), orderOf(span));
  }

  /**
   * Returns the root of an array or a buffer. All native memory that no buffer owns, such as a
   * library's, counts as one root.
   */
  private static Object rootOf(Object memory) {
    Object backing = Backing.of(memory);
    if (!(memory instanceof Buffer buffer) || !buffer.isDirect() || backing == Backing.UNKNOWN) {
      return backing;
    } else if (read(buffer, "att") instanceof Buffer parent) {
      return rootOf(parent);
    } else if (read(buffer, "bb") instanceof Buffer viewed) {
      return rootOf(viewed);
    }
    return read(buffer, "cleaner") != null ? buffer : backing;
  }

  private static @Nullable Object read(Buffer buffer, String field) {
    Long offset = REFERENCES.get(buffer.getClass()).get(field);
    return offset == null ? null : UnsafeUtil.unsafe.getObject(buffer, offset);
  }

  private static ByteOrder orderOf(Span span) {
    return switch (span.type()) {
      case CHAR -> ((CharBuffer) span.memory).order();
      case SHORT -> ((ShortBuffer) span.memory).order();
      case INT -> ((IntBuffer) span.memory).order();
      case LONG -> ((LongBuffer) span.memory).order();
      case FLOAT -> ((FloatBuffer) span.memory).order();
      case DOUBLE -> ((DoubleBuffer) span.memory).order();
      case BOOLEAN, BYTE, OBJECT -> ByteOrder.nativeOrder();
    };
  }
}
