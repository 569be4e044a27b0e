package android.content;

import static android.content.ClipboardManager.copied;

public class ClipData {
    public int getItemCount() {
        return copied.equals("two texts") ? 2 : 1;
    }

    public ClipDescription getDescription() {
        return new ClipDescription();
    }

    public Item getItemAt(int index) {
        return new Item();
    }

    public static class Item {
        public android.net.Uri getUri() {
            return copied.startsWith("picture") ? new android.net.Uri() : null;
        }

        public Intent getIntent() {
            return copied.equals("intent") ? new Intent() : null;
        }

        public String getHtmlText() {
            return copied.equals("html") ? "<b>text</b>" : null;
        }

        public CharSequence getText() {
            if (copied.equals("picture")) return null;
            return copied.equals("styled") ? new StringBuilder("text") : "text";
        }
    }
}
