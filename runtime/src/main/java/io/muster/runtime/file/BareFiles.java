package io.muster.runtime.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.muster.MismatchException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/**
 * Refuses to treat a NumPy file as a <em>bare</em> one, which holds only elements. Its size might
 * happen to fit, and its header would then be read as data.
 */
final class BareFiles {
  private static final String ARCHIVE =
      "an .npz is a zip archive of arrays; name a .npy file, such as one unzipped from it";

  private static final String ZIP_MARK = "PK\3\4";
  private static final int NAME_LENGTH_AT = 26;
  private static final int NAME_AT = 30;
  private static final int LEAD_BYTES = 4096;

  private BareFiles() {}

  static void checkName(FileCall call) {
    if (call.hasSuffix(".npz")) {
      throw new MismatchException(ARCHIVE);
    }
  }

  static void checkContent(FileChannel file) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate((int) Math.min(LEAD_BYTES, file.size())).order(ByteOrder.LITTLE_ENDIAN);
    ChunkRounds.readFully(file, bytes, 0);
    String lead = new String(bytes.array(), ISO_8859_1);
    if (lead.startsWith(NpyHeader.MARK)) {
      throw new MismatchException(
          "it is in NumPy's format, not bare elements; give it a name that ends in .npy");
    } else if (lead.startsWith(ZIP_MARK)
        && lead.length() > NAME_AT
        && lead.startsWith(".npy", NAME_AT + bytes.getChar(NAME_LENGTH_AT) - ".npy".length())) {
      throw new MismatchException("it is an .npz, not bare elements; " + ARCHIVE);
    }
  }
}
