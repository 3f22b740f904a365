package ui

import (
	"io"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/headroom/headroom/internal/fault"
	"github.com/headroom/headroom/internal/portal"
	"github.com/headroom/headroom/views"
)

func (h *handler) brand(c echo.Context) (portal.Brand, error) {
	return h.Portal.Brand(c.Request().Context())
}

func brandPage(logo *views.Form, b portal.Brand) templ.Component {
	return views.Brand(views.NewForm(url.Values{"name": {b.Name}, "accent": {b.Accent}, "api_url": {b.APIURL}}), logo, b)
}

func (h *handler) brandShow(c echo.Context, b portal.Brand) error {
	return h.show(c, brandPage(blank(), b))
}

func (h *handler) brandSave(c echo.Context, b portal.Brand) error {
	f := posted(c)
	in := portal.BrandInput{Name: f.text("name"), Accent: f.text("accent"), APIURL: f.text("api_url")}
	if _, err := h.Portal.SetBrand(c.Request().Context(), actor(c), in); err != nil {
		return h.again(c, f, err, views.Brand(f.Form, blank(), b))
	}
	return done(c, views.BrandPath, "Saved. Partners see it on their next page.")
}

func (h *handler) logoSave(c echo.Context, b portal.Brand) error {
	var file []byte
	body, err := uploaded(c)
	if err == nil {
		file, err = io.ReadAll(io.LimitReader(body, portal.MaxLogoBytes+1))
	}
	if err != nil {
		err = fault.On(fault.Invalid, "logo", "is required")
	} else {
		_, err = h.Portal.SetLogo(c.Request().Context(), actor(c), file)
	}
	if err != nil {
		f := form{views.NewForm(url.Values{"logo": nil})}
		return h.again(c, f, err, brandPage(f.Form, b))
	}
	return done(c, views.BrandPath, "Saved the logo.")
}

func (h *handler) logoRemove(c echo.Context) error {
	if _, err := h.Portal.RemoveLogo(c.Request().Context(), actor(c)); err != nil {
		return err
	}
	return done(c, views.BrandPath, "Removed the logo.")
}
