import { basename, join } from 'node:path';
import type { FrameLocator, Locator, Page } from 'playwright-core';
import { repository } from '../../../scripts/toolchain/paths';

const RETRY_MS = 60_000;

/** What a user can do to the window. Readers return what is there now: wrap them in `expect.poll`. */
export class Editor {
  constructor(
    readonly page: Page,
    readonly close: () => Promise<void>,
  ) {}

  /** Opens a file, by its name or its path in the folder, in the first editor group. */
  async openFile(path: string): Promise<void> {
    await this.page.keyboard.press('ControlOrMeta+1');
    await this.quickOpen(path, basename(path));
    await this.group(0)
      .locator('.tab.active', { hasText: basename(path) })
      .waitFor();
    await this.group(0).locator('.view-line').first().waitFor();
  }

  async openSidebar(): Promise<void> {
    await this.page.locator('.activitybar [aria-label^="Headwater"]').first().click();
  }

  async focusGroup(index: number): Promise<void> {
    await this.group(index).locator('.tab.active').click();
  }

  /** Runs a command by its title in the palette, such as "Headwater: Build Model". */
  async runCommand(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  /** Chooses from the open quick pick. */
  async pick(label: string): Promise<void> {
    await this.quickPickRow(label).click();
  }

  /** Answers the input box with this in its title. With no text, it accepts what the box offers. */
  async answer(title: string, text?: string): Promise<void> {
    await this.page.locator('.quick-input-title:visible', { hasText: title }).waitFor();
    if (text !== undefined) await this.page.locator('.quick-input-box input').fill(text);
    await this.page.keyboard.press('Enter');
  }

  /** Clicks a button in the first group's title bar, by the start of its tooltip. */
  async clickTitleButton(label: string): Promise<void> {
    // A group shows its buttons only while it is the active one.
    await this.focusGroup(0);
    await this.group(0)
      .locator(`.editor-actions [aria-label^=${JSON.stringify(label)}]`)
      .first()
      .click();
  }

  /** Chooses from the open menu. */
  async clickMenuItem(label: string): Promise<void> {
    await this.page.locator('.monaco-menu .action-label').getByText(label, { exact: true }).hover();
    // A menu ignores clicks for a moment after it opens, but never keys.
    await this.page.keyboard.press('Enter');
  }

  async clickDialogButton(label: string): Promise<void> {
    await this.page.locator('.monaco-dialog-box').getByRole('button', { name: label }).click();
  }

  /** VS Code drops a list that takes more than 750 ms after the cursor or the problems changed, and says that there is none. */
  async showCodeActions(): Promise<void> {
    const list = this.page.locator('.action-widget .monaco-list-row');
    const refusal = this.page.locator('.monaco-editor-overlaymessage:not(.fadeOut)');
    for (let attempt = 0; attempt < 2 && !(await list.first().isVisible()); attempt++) {
      await this.page.keyboard.press('ControlOrMeta+.');
      await list.or(refusal).first().waitFor();
    }
  }

  /** Puts the cursor at a line and column of the active editor, both counted from 1. */
  async goTo(line: number, column = 1): Promise<void> {
    await this.quickOpen(`:${line}:${column}`, new RegExp(`line ${line}\\b`));
  }

  /** Types key by key, so brackets close themselves and suggestions open. */
  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text);
  }

  /** Pastes over the selection, or at the cursor, exactly as given. */
  async paste(text: string): Promise<void> {
    await this.page.evaluate((it) => navigator.clipboard.writeText(it), text);
    await this.page.keyboard.press('ControlOrMeta+V');
  }

  /** Replaces the text of the first group's editor, without saving. */
  async replaceText(text: string): Promise<void> {
    await this.focusGroup(0);
    await this.group(0).locator('.monaco-editor.focused').first().waitFor();
    await this.page.keyboard.press('ControlOrMeta+A');
    await this.paste(text);
  }

  /** The visible lines of an editor group, counted from 0. */
  async text(group = 0): Promise<string> {
    const lines = await this.group(group)
      .locator('.view-line')
      .evaluateAll((elements) =>
        elements.map((it) => ({ top: it.getBoundingClientRect().top, text: it.textContent ?? '' })),
      );
    return plain(lines.sort((a, b) => a.top - b.top).map((line) => line.text));
  }

  /** The visible lines of the terminal. */
  async terminalText(): Promise<string> {
    return plain(await this.page.locator('.terminal-wrapper.active .xterm-rows > div').allTextContents());
  }

  group(index: number): Locator {
    return this.page.locator('.editor-group-container').nth(index);
  }

  statusItem(text: string | RegExp): Locator {
    return this.page.locator('.statusbar-item', { hasText: text });
  }

  /** Waits for the visible webview that holds an element matching `selector`. */
  async webview(selector = 'body'): Promise<FrameLocator> {
    for (const deadline = Date.now() + RETRY_MS; Date.now() < deadline; await this.page.waitForTimeout(200)) {
      for (const outer of await this.page.locator('iframe.webview.ready:visible').all()) {
        const name = await outer.getAttribute('name');
        const frame = this.page.frameLocator(`iframe[name="${name}"]`).frameLocator('#active-frame');
        if (
          await frame
            .locator(selector)
            .count()
            .catch(() => 0)
        )
          return frame;
      }
    }
    throw new Error(`No visible webview holds ${selector}`);
  }

  async setTheme(theme: 'light' | 'dark'): Promise<void> {
    const themed = this.page.locator(`.monaco-workbench.${theme === 'dark' ? 'vs-dark' : 'vs'}`);
    if (await themed.count()) return;
    await this.runCommand('Preferences: Toggle between Light/Dark Themes');
    await themed.waitFor();
    // Webviews and syntax colours follow a moment later, with no signal.
    await this.page.waitForTimeout(700);
  }

  /** Writes test-results/NAME.png. */
  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join(repository, 'test-results', `${name}.png`) });
  }

  /** Asks again until the entry is there, since a list does not refresh when an extension activates. */
  private async quickOpen(query: string, label: string | RegExp): Promise<void> {
    const input = this.page.locator('.quick-input-box input');
    for (const deadline = Date.now() + RETRY_MS; ; await this.page.keyboard.press('Escape')) {
      try {
        await this.page.keyboard.press('F1');
        await input.fill(query, { timeout: 5000 });
        await this.quickPickRow(label).click({ timeout: 5000 });
        return;
      } catch (cause) {
        if (Date.now() > deadline) throw new Error(`The palette never offered ${label}`, { cause });
      }
    }
  }

  /** The row with exactly this label, so that "Build Upstream" is not "Build Upstream and Downstream". */
  private quickPickRow(label: string | RegExp): Locator {
    const exactly =
      typeof label === 'string' ? new RegExp(`^\\s*${label.replace(/\W/g, '\\$&')}\\s*$`) : label;
    return this.page.locator('.quick-input-list .label-name:visible', { hasText: exactly }).first();
  }
}

function plain(lines: string[]): string {
  return lines.join('\n').replaceAll('\u00a0', ' ');
}
