package io.muster.runtime.file;

import static java.lang.invoke.MethodType.methodType;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.esotericsoftware.kryo.unsafe.UnsafeUtil;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Linux's calls on the extended attributes of an open file, which is where it keeps ACLs too. The
 * JDK's public API shows only attributes named {@code user.*}, and copies the others only along
 * with all of a file's data. So this calls the JDK's own bindings, which are private.
 */
final class ExtendedAttributes {
  /** Null on another system, or if the JDK has changed its bindings. */
  static final @Nullable ExtendedAttributes LINUX = find();

  /** ENODATA and EOPNOTSUPP. */
  private static final Set<Integer> ABSENT = Set.of(61, 95);

  private final MethodHandle numberOf;
  private final MethodHandle addressOf;
  private final Class<?> failure;
  private final MethodHandle errorOf;
  private final MethodHandle copy;
  private final MethodHandle get;
  private final MethodHandle set;
  private final MethodHandle remove;

  private interface SystemCall {
    int make() throws Throwable;
  }

  private ExtendedAttributes(MethodHandles.Lookup jdk) throws ReflectiveOperationException {
    Class<?> calls = Class.forName("sun.nio.fs.UnixNativeDispatcher");
    Class<?> view = Class.forName("sun.nio.fs.UnixUserDefinedFileAttributeView");
    Class<?>[] nameAndValue = {byte[].class, long.class, int.class};
    numberOf = jdk.findGetter(FileDescriptor.class, "fd", int.class);
    addressOf = jdk.findGetter(Buffer.class, "address", long.class);
    failure = Class.forName("sun.nio.fs.UnixException");
    errorOf = jdk.findVirtual(failure, "errno", methodType(int.class));
    copy =
        jdk.findStatic(
            view, "copyExtendedAttributes", methodType(void.class, int.class, int.class));
    get = jdk.findStatic(calls, "fgetxattr", methodType(int.class, int.class, nameAndValue));
    set = jdk.findStatic(calls, "fsetxattr", methodType(void.class, int.class, nameAndValue));
    remove = jdk.findStatic(calls, "fremovexattr", methodType(void.class, int.class, byte[].class));
  }

  private static @Nullable ExtendedAttributes find() {
    if (!"Linux".equals(System.getProperty("os.name"))) {
      return null;
    }
    try {
      Field lookup = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
      return new ExtendedAttributes(
          (MethodHandles.Lookup)
              UnsafeUtil.unsafe.getObject(
                  UnsafeUtil.unsafe.staticFieldBase(lookup),
                  UnsafeUtil.unsafe.staticFieldOffset(lookup)));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError changed) {
      return null;
    }
  }

  /** Copies every attribute that this user may read and set, and skips the rest. */
  void copy(FileDescriptor from, FileDescriptor to) throws IOException {
    call(() -> (int) copy.invoke(number(from), number(to)));
  }

  /** Returns no bytes for an attribute that the file lacks. */
  byte[] get(FileDescriptor file, String name) throws IOException {
    int size = call(() -> (int) get.invoke(number(file), name.getBytes(US_ASCII), 0L, 0));
    if (size == 0) {
      return new byte[0];
    }
    ByteBuffer buffer = ByteBuffer.allocateDirect(size);
    byte[] value = new byte[size];
    int length = transfer(get, file, name, buffer);
    buffer.get(value);
    return Arrays.copyOf(value, length);
  }

  void set(FileDescriptor file, String name, byte[] value) throws IOException {
    transfer(set, file, name, ByteBuffer.allocateDirect(value.length).put(value));
  }

  void remove(FileDescriptor file, String name) throws IOException {
    call(() -> (int) remove.invoke(number(file), name.getBytes(US_ASCII)));
  }

  private int transfer(MethodHandle how, FileDescriptor file, String name, ByteBuffer value)
      throws IOException {
    try {
      return call(
          () ->
              (int)
                  how.invoke(
                      number(file),
                      name.getBytes(US_ASCII),
                      (long) addressOf.invoke(value),
                      value.capacity()));
    } finally {
      Reference.reachabilityFence(value);
    }
  }

  private int number(FileDescriptor file) throws Throwable {
    return (int) numberOf.invoke(file);
  }

  /** Returns 0 if the call has no result, or if the attribute is absent. */
  private int call(SystemCall call) throws IOException {
    try {
      return call.make();
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      if (failure.isInstance(e) && ABSENT.contains(call(() -> (int) errorOf.invoke(e)))) {
        return 0;
      }
      throw new IOException(e);
    }
  }
}
