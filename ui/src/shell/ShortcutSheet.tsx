import { Dialog } from "../controls/Dialog";
import { useText } from "../i18n/language";
import { menus } from "./commands";
import { KeyCaps } from "./KeyCaps";
import { showOverlay } from "./overlays";
import "./commands.css";

export function ShortcutSheet() {
  const text = useText();
  const close = () => showOverlay(undefined);
  return (
    <Dialog title={text.toolbar.shortcuts} size="large" onCancel={close}>
      <div className="shortcut-sheet">
        {menus().map(({ name, groups }) => (
          <section key={name}>
            <h3>{text.toolbar.menus[name]}</h3>
            {groups.flat().map(
              ({ id, title, keys }) =>
                keys?.[0] && (
                  <p key={id}>
                    {title(text)}
                    <KeyCaps keys={keys[0]} />
                  </p>
                ),
            )}
          </section>
        ))}
      </div>
      <footer>
        <button type="button" className="button" onClick={close}>
          {text.dialog.close}
        </button>
      </footer>
    </Dialog>
  );
}
