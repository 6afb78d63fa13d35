package io.muster.runtime.codec;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The little that every value needs from a class file: the members that the class uses, and a
 * constructor's code. It is read without ASM, because each JVM needs it for its first task or
 * record, and would start later if it had to load that library. {@link ClassFiles} serves the rest.
 */
final class RawClassFile {
  /** A field or a method that the code refers to. Slashes separate the owner's packages. */
  /** A reference to a field or a method, from the constant pool. */
  record Ref(String owner, String name, String descriptor) {}

  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int FIELD = 9;

  /** By the tag of an entry of the constant pool, its length after the tag. */
  private static final int[] ENTRY_BYTES = {
    0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
  };

  private final ByteBuffer bytes;
  private final int[] entries;
  private final int afterPool;

  private RawClassFile(byte[] file) {
    bytes = ByteBuffer.wrap(file);
    entries = new int[bytes.getChar(8)];
    int at = 10;
    for (int i = 1; i < entries.length; i++) {
      int tag = bytes.get(at++);
      entries[i] = at;
      at += ENTRY_BYTES[tag] + (tag == UTF8 ? bytes.getChar(at) : 0);
      i += tag == LONG || tag == DOUBLE ? 1 : 0;
    }
    afterPool = at;
  }

  /** Returns null if the class's loader has no such file, or its format is a later one. */
  static @Nullable RawClassFile of(Class<?> type) {
    byte[] file = ClassFiles.read(type);
    try {
      return file == null ? null : new RawClassFile(file);
    } catch (IndexOutOfBoundsException unreadable) {
      return null;
    }
  }

  List<Ref> fieldsUsed() {
    List<Ref> fields = new ArrayList<>();
    for (int i = 1; i < entries.length; i++) {
      if (entries[i] != 0 && bytes.get(entries[i] - 1) == FIELD) {
        fields.add(ref(i));
      }
    }
    return fields;
  }

  Ref ref(int index) {
    int nameAndType = entries[bytes.getChar(entries[index] + 2)];
    return new Ref(
        text(entries[bytes.getChar(entries[index])]), text(nameAndType), text(nameAndType + 2));
  }

  /** Returns a method's instructions, or null if there is no such method or it catches anything. */
  @Nullable ByteBuffer codeWithoutHandlers(String name, String descriptor) {
    int at = afterPool + 8 + 2 * bytes.getChar(afterPool + 6);
    // The fields and then the methods, which are laid out alike.
    for (int table = 0; table < 2; table++) {
      int members = bytes.getChar(at);
      at += 2;
      for (; members > 0; members--) {
        boolean wanted = text(at + 2).equals(name) && text(at + 4).equals(descriptor);
        int attributes = bytes.getChar(at + 6);
        at += 8;
        for (; attributes > 0; attributes--) {
          if (wanted && text(at).equals("Code")) {
            int length = bytes.getInt(at + 10);
            return bytes.getChar(at + 14 + length) == 0 ? bytes.slice(at + 14, length) : null;
          }
          at += 6 + bytes.getInt(at + 2);
        }
      }
    }
    return null;
  }

  /** Returns the text whose index in the constant pool is at this place. */
  private String text(int at) {
    int start = entries[bytes.getChar(at)];
    try {
      return DataInputStream.readUTF(
          new DataInputStream(
              new ByteArrayInputStream(bytes.array(), start, bytes.limit() - start)));
    } catch (IOException damaged) {
      return "";
    }
  }
}
