package io.muster.runtime.codec;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Opcodes;

/** Finds the files of loaded classes, and parses them on any JDK. Only a visit loads ASM. */
public final class ClassFiles {
  private static final int MAJOR_VERSION_OFFSET = 6;

  private ClassFiles() {}

  /** Shows a class's file to a visitor, and tells whether that was possible. */
  public static boolean visit(Class<?> type, ClassVisitor visitor) {
    byte[] file = read(type);
    try {
      if (file != null) {
        visit(file, visitor);
      }
      return file != null;
    } catch (RuntimeException beyondTheParser) {
      return false;
    }
  }

  /** Throws a {@link RuntimeException} if the file holds something that ASM does not know. */
  static void visit(byte[] file, ClassVisitor visitor) {
    // ASM refuses a version newer than itself, although it reads every version in the same way.
    byte[] older = file.clone();
    older[MAJOR_VERSION_OFFSET] = 0;
    older[MAJOR_VERSION_OFFSET + 1] = Opcodes.V11;
    new ClassReader(older).accept(visitor, ClassReader.SKIP_FRAMES);
  }

  /** Returns null for a class that has no file, or one that cannot be read. */
  static byte @Nullable [] read(Class<?> type) {
    String name = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getResourceAsStream(name)) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException unreadable) {
      return null;
    }
  }
}
