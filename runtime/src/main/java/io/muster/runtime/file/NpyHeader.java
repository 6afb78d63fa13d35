package io.muster.runtime.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.muster.MismatchException;
import io.muster.SharedFiles.Dtype;
import io.muster.runtime.data.ElementType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What leads a {@code .npy} file: a mark, a version, a length, and a Python dictionary. The length
 * has two bytes in version 1 and four in versions 2 and 3.
 *
 * @param descr NumPy's name for the element type, such as {@code <f8}
 * @param bytes where the elements begin
 */
record NpyHeader(String descr, boolean fortranOrder, long[] shape, int bytes) {
  static final String MARK = "\u0093NUMPY";
  private static final int VERSION_AT = 6;
  private static final int LENGTH_AT = 8;
  private static final int ALIGNMENT = 64;
  private static final int MAX_TEXT_BYTES = 1 << 20;

  /** Returns a header of version 1, which every shape of up to 32 dimensions fits. */
  static byte[] encode(Dtype type, long[] shape) {
    String sizes = Arrays.stream(shape).mapToObj(Long::toString).collect(Collectors.joining(", "));
    String text =
        "{'descr': '%s%s', 'fortran_order': False, 'shape': (%s%s), }"
            .formatted(
                Dtypes.bytes(type) == 1 ? "|" : "<",
                Dtypes.code(type),
                sizes,
                shape.length == 1 ? "," : "");
    int textAt = LENGTH_AT + Short.BYTES;
    text += " ".repeat(Math.floorMod(-(textAt + text.length() + 1), ALIGNMENT)) + "\n";
    return ByteBuffer.allocate(textAt + text.length())
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MARK.getBytes(ISO_8859_1))
        .put(new byte[] {1, 0})
        .putShort((short) text.length())
        .put(text.getBytes(ISO_8859_1))
        .array();
  }

  static NpyHeader read(FileChannel file) throws IOException {
    ByteBuffer lead = ByteBuffer.allocate(LENGTH_AT + Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    ChunkRounds.readFully(file, lead, 0);
    if (!new String(lead.array(), ISO_8859_1).startsWith(MARK)) {
      throw new IOException("it is not in NumPy's format, though its name ends in .npy");
    }
    int version = Byte.toUnsignedInt(lead.get(VERSION_AT));
    if (version < 1 || version > 3) {
      throw new IOException("it is in version " + version + " of NumPy's format; 1 to 3 are known");
    }
    int textAt = LENGTH_AT + (version == 1 ? Short.BYTES : Integer.BYTES);
    int length = version == 1 ? lead.getChar(LENGTH_AT) : lead.getInt(LENGTH_AT);
    if (length < 0 || length > MAX_TEXT_BYTES) {
      throw new IOException("its header claims " + Integer.toUnsignedString(length) + " bytes");
    }
    ByteBuffer bytes = ByteBuffer.allocate(length);
    ChunkRounds.readFully(file, bytes, textAt);
    // Version 3 is in UTF-8, which differs only in the names of a record's fields.
    String text = new String(bytes.array(), ISO_8859_1);
    if (entry(text, "descr", "(.)").equals("[")) {
      throw new MismatchException("it holds records, which no slice does");
    }
    return new NpyHeader(
        entry(text, "descr", "['\"]([^'\"]{1,64})['\"]"),
        entry(text, "fortran_order", "(True|False)").equals("True"),
        sizes(entry(text, "shape", "\\(([^)]{0,2000})\\)")),
        textAt + length);
  }

  private static String entry(String text, String key, String value) throws IOException {
    Matcher found = Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+" + value).matcher(text);
    if (!found.find()) {
      throw new IOException("its header is damaged: it gives no " + key);
    }
    return found.group(1);
  }

  /** Python 2 wrote an L after each. */
  private static long[] sizes(String tuple) throws IOException {
    String[] words = tuple.isBlank() ? new String[0] : tuple.strip().split("\\s*,\\s*", 0);
    if (!Arrays.stream(words).allMatch(word -> word.matches("\\d{1,18}L?"))) {
      throw new IOException("its header is damaged: it gives the shape (" + tuple + ")");
    }
    return Arrays.stream(words).mapToLong(word -> Long.parseLong(word.replace("L", ""))).toArray();
  }

  /** Throws for strings, dates, objects and the like. */
  Dtype dtype() {
    return findDtype()
        .orElseThrow(
            () -> new MismatchException("it holds %s, which no slice does".formatted(this)));
  }

  private Optional<Dtype> findDtype() {
    String code = "<>=|".indexOf(descr.charAt(0)) < 0 ? descr : descr.substring(1);
    return Arrays.stream(Dtype.values()).filter(type -> Dtypes.code(type).equals(code)).findFirst();
  }

  ArrayLayout layout() {
    ByteOrder order =
        switch (descr.charAt(0)) {
          case '<' -> ByteOrder.LITTLE_ENDIAN;
          case '>' -> ByteOrder.BIG_ENDIAN;
          default -> ByteOrder.nativeOrder();
        };
    return new ArrayLayout(bytes, dtype(), order, fortranOrder);
  }

  /** Equal for two headers of the same array, in any JVM. */
  int fingerprint() {
    return (descr + fortranOrder + Arrays.toString(shape)).hashCode();
  }

  @Override
  public String toString() {
    return findDtype().map(NpyHeader::nameOf).orElse("NumPy's '" + descr + "' ")
        + Arrays.toString(shape);
  }

  /** Java's name, where Java has the type. */
  private static String nameOf(Dtype dtype) {
    return Arrays.stream(ElementType.values())
        .filter(type -> Dtypes.of(type) == dtype)
        .map(ElementType::toString)
        .findFirst()
        .orElse(Dtypes.name(dtype));
  }
}
